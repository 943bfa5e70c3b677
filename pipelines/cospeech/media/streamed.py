"""A media file that is elsewhere, of which only the blocks that a decoder asks for are fetched."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

_BLOCK_BYTES = 2**20
_KEPT_BLOCKS = 48  # enough for the index of an MP4 of eight hours, which is read more than once

type Fetch = Callable[[int, int], bytes]  # from an offset and a length


class Streamed(Path):
    """Stands for the file's path in what decodes frames."""

    size_bytes: int
    block: Callable[[int], bytes]

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return True

    def open(self, *args: Any, **kwargs: Any) -> Any:
        return io.BufferedReader(_Reader(self))


@contextmanager
def streamed(name: str, size_bytes: int, fetch: Fetch) -> Iterator[Streamed]:
    """A fetch that fails is raised at the end: the decoder would take it for the file's end."""
    failures: list[Exception] = []

    @lru_cache(_KEPT_BLOCKS)
    def block(number: int) -> bytes:
        offset = number * _BLOCK_BYTES
        try:
            return b"" if failures else fetch(offset, min(_BLOCK_BYTES, size_bytes - offset))
        except Exception as error:
            failures.append(error)
            return b""

    path = Streamed(name)
    path.size_bytes, path.block = size_bytes, block
    try:
        yield path
    finally:
        block.cache_clear()
        if failures:
            raise failures[0]


class _Reader(io.RawIOBase):
    def __init__(self, path: Streamed) -> None:
        self._path, self._at, self.name = path, 0, str(path)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._at, os.SEEK_END: self._path.size_bytes}
        self._at = max(0, origins[whence] + offset)
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at >= self._path.size_bytes:
            return 0
        number, start = divmod(self._at, _BLOCK_BYTES)
        data = self._path.block(number)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
