"""A folder of results, each named for what it was made from and for its own checksum."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path

from cospeech.staging import staged_files

_DIGITS = 16
_DIGEST = "[0-9a-f]" * _DIGITS


def digest(*inputs: object) -> str:
    """The key of whatever is made from these."""
    return _checksum(json.dumps(inputs).encode())


class Shelf:
    def __init__(self, folder: Path, suffix: str) -> None:
        self.folder, self._suffix = folder, suffix
        self._paths = {path.name[:_DIGITS]: path for path in self._files()}

    def get(self, key: str) -> bytes | None:
        """None if the result is missing or damaged."""
        try:
            content = self._paths[key].read_bytes()
        except KeyError, OSError:
            return None
        return content if self._paths[key] == self._path(key, content) else None

    def put(self, key: str, content: bytes) -> None:
        path = self._path(key, content)
        with staged_files([path], []) as stage:
            (stage / path.name).write_bytes(content)
        if (damaged := self._paths.get(key, path)) != path:
            damaged.unlink(missing_ok=True)
        self._paths[key] = path

    def keep_only(self, keys: Collection[str]) -> None:
        for path in self._files() - {self._paths.get(key) for key in keys}:
            path.unlink()

    def _files(self) -> set[Path]:
        return set(self.folder.glob(f"{_DIGEST}-{_DIGEST}{self._suffix}"))

    def _path(self, key: str, content: bytes) -> Path:
        return self.folder / f"{key}-{_checksum(content)}{self._suffix}"


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGITS]
