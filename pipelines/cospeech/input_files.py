"""Reading a file that the user named."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cospeech.errors import MediaError


def sha256(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MediaError(f"cannot read {path} ({error.strerror}). Check the path.") from None
