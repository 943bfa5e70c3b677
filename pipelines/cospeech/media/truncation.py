"""Whether a file is shorter than it says it is. FFmpeg reads such a file without complaint."""

import os
from pathlib import Path

from av.container import InputContainer

MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def is_truncated(path: Path, container: InputContainer) -> bool:
    """A stream that declares no length (MPEG-TS, a live WebM) is whole wherever it ends."""
    with path.open("rb") as file:
        return _declared_bytes(path, container) > file.seek(0, os.SEEK_END)


def _declared_bytes(path: Path, container: InputContainer) -> int:
    if "mp4" in container.format.name:
        indexes = (stream.index_entries for stream in container.streams)
        return max((index[-1].pos + index[-1].size for index in indexes if len(index)), default=0)
    with path.open("rb") as file:
        head = file.read(256)
    if container.format.name == "avi":
        size = int.from_bytes(head[4:8], "little")
        return 0 if size == 2**32 - 1 else size
    if "matroska" in container.format.name and MATROSKA_SEGMENT in head[:-12]:
        at = head.index(MATROSKA_SEGMENT) + len(MATROSKA_SEGMENT)
        # The leading zeros give the number's length in bytes, and all ones mean "unknown".
        length = 9 - head[at].bit_length()
        unknown = 2 ** (7 * length) - 1
        size = int.from_bytes(head[at : at + length]) & unknown
        return 0 if size == unknown else at + length + size
    return 0
