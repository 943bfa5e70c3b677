"""Where models are kept, and whether the files there are the pinned ones."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import TypeAdapter

from cospeech.hub.catalogue import File, Model

PINS = "pins.json"  # in the folder of a model that is not in the catalogue


def cache_dir() -> Path:
    named = os.environ.get("COSPEECH_CACHE")
    return Path(named).expanduser().absolute() if named else user_cache_path("cospeech")


def read_pins(folder: Path) -> Model | None:
    with suppress(OSError, ValueError):
        return TypeAdapter(Model).validate_json((folder / PINS).read_bytes())
    return None


def write_pins(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    part = folder / f".{PINS}.{os.getpid()}"
    part.write_bytes(TypeAdapter(Model).dump_json(model, indent=2))
    part.replace(folder / PINS)


def matches(path: Path, file: File) -> bool:
    with path.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest() == file.sha256


def lacking(model: Model, folder: Path) -> list[File]:
    """The model's files that ``folder`` does not hold intact."""
    return [file for file in model.files if not _intact(folder / file.path, file)]


def _intact(path: Path, file: File) -> bool:
    """Hashes a file once, and again whenever anything has written to it."""
    try:
        status = path.stat()
        if status.st_size != file.size_bytes:
            return False
        # No program can set the change time back, as it can the modification time.
        state = f"{file.sha256} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
        stamp = cache_dir() / ".checked" / hashlib.sha256(bytes(path)).hexdigest()[:32]
        with suppress(OSError):
            if stamp.read_bytes() == state:
                return True
        if not matches(path, file):
            return False
    except OSError:
        return False
    # With nowhere to write, as in a read-only container, the next start hashes again.
    with suppress(OSError):
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.write_bytes(state)
    return True
