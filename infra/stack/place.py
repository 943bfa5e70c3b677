"""One stack's folder, ports and secrets."""

import json
import os
import random
import secrets
import shutil
import socket
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

LOOPBACK = "127.0.0.1"

# Below the range from which the system numbers outgoing connections, one of which could
# otherwise take a server's port while that server restarts.
_PORTS = range(20_000, 32_000)


class Place:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._short = self.folder / "short"

    @property
    def short(self) -> Path:
        """The same folder by a short path, because a socket's may have only 103 bytes."""
        return self._short.readlink()

    def open(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        for name in ("config", "data", "logs", "secrets", "tmp"):
            (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        self.close()
        link = Path(tempfile.mkdtemp(prefix="cospeech-", dir="/tmp")) / "s"
        link.symlink_to(self.folder)
        self._short.symlink_to(link)
        # A port stays the same from one start to the next, unless another program has taken it.
        self._keep_ports({name: port for name, port in self._ports().items() if _free(port)})

    def close(self) -> None:
        if self._short.is_symlink():
            if self.short.is_symlink() and self.short.readlink() == self.folder:
                self.short.unlink()
                self.short.parent.rmdir()
            self._short.unlink()
        scratch = self.folder / "tmp"
        if scratch.exists():
            shutil.rmtree(scratch)
            scratch.mkdir(mode=0o700)

    def port(self, name: str) -> int:
        ports = self._ports()
        while name not in ports:
            port = random.SystemRandom().choice(_PORTS)  # a test may have seeded the plain one
            if port not in ports.values() and _free(port):
                ports[name] = port
                self._keep_ports(ports)
        return ports[name]

    def address(self, name: str) -> str:
        return f"{LOOPBACK}:{self.port(name)}"

    def url(self, name: str) -> str:
        return f"http://{self.address(name)}"

    def secret_file(self, name: str, make: Callable[[], str] | None = None) -> Path:
        """A secret is made on first use, and lasts as long as the data that it guards."""
        file = self.folder / "secrets" / name
        if not file.exists():
            self.write(f"secrets/{name}", make() if make else secrets.token_hex(24))
        return file

    def secret(self, name: str, make: Callable[[], str] | None = None) -> str:
        return self.secret_file(name, make).read_text()

    def write(self, name: str, content: str | Mapping[str, object]) -> Path:
        """A file that only its owner can read. A mapping becomes JSON, which is also YAML."""
        file = self.folder / name
        descriptor, draft = tempfile.mkstemp(dir=file.parent)
        with os.fdopen(descriptor, "w") as stream:
            stream.write(content if isinstance(content, str) else json.dumps(content, indent=2))
        return Path(draft).replace(file)

    def _ports(self) -> dict[str, int]:
        file = self.folder / "ports.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def _keep_ports(self, ports: Mapping[str, int]) -> None:
        self.write("ports.json", ports)


def _free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True
