"""Reading a file that the user named."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cospeech.errors import CospeechError, MediaError


def sha256(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_at_most(path: Path, most_bytes: int, kind: type[CospeechError], remedy: str) -> bytes:
    with reading(path, kind), path.open("rb") as file:
        content = file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise kind(f"{path} is over {most_bytes // 10**6} MB. {remedy}")
    return content


@contextmanager
def reading(path: Path, kind: type[CospeechError] = MediaError) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise kind(f"cannot read {path} ({error.strerror}). Check the path.") from None
