"""Opening a media file safely, and choosing its streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from cospeech.errors import MediaError
from cospeech.media.streamed import Streamed
from cospeech.media.truncation import is_truncated

# Only formats that hold their own data. Playlists (HLS, DASH, concat) name other files and URLs.
# FFmpeg checks this list after it has recognised a format and before it parses any of it.
FORMATS = "mov,matroska,mpegts,mpeg,avi,flv,asf,ogg,mxf,wav,w64,flac,mp3,aac,ac3,eac3,aiff,caf"
TRUNCATED = "is truncated or damaged; copy or download it again"
SIGNATURES = {
    "a playlist": (b"#EXTM3U", b"ffconcat", b"file '", b"[playlist]", b"<MPD"),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"WEBPVP8"),
}


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Open a file for reading. Whatever FFmpeg cannot read in it becomes a MediaError."""
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise MediaError(f"{path} {cause}; check the path")
    try:
        # "file:" keeps a name such as "talk:1.mp4" from being taken for a URL.
        container = av.open(
            path.open("rb") if isinstance(path, Streamed) else f"file:{path.absolute()}",
            container_options={"format_whitelist": FORMATS, "protocol_whitelist": "file"},
        )
    except PermissionError as error:
        raise MediaError(f"{path} may not be read; check its permissions") from error
    except av.FFmpegError as error:
        raise MediaError(f"{path} {_why_unreadable(path)}") from error
    with container:
        if is_truncated(path, container):
            raise MediaError(f"{path} {TRUNCATED}")
        yield container


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(256)
    if not head:
        return "is empty; copy or download it again"
    if head[4:8] == b"ftyp" or head[8:12] == b"AVI " or head.startswith(b"\x1a\x45\xdf\xa3"):
        return TRUNCATED
    for kind, signatures in SIGNATURES.items():
        if any(signature in head for signature in signatures):
            return f"is {kind}, not a video or recording; give the media file itself"
    return "is not a video or recording in a known format; give one such as MP4, MKV or WAV"


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """The video itself, as opposed to cover art."""
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    return max(streams, key=_is_default, default=None)


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The track that a player would choose."""
    return max(container.streams.audio, key=_is_default, default=None)


def _is_default(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def packets(container: InputContainer, stream: Any) -> Iterator[av.Packet]:
    """A stream's packets from the next one that a decoder can start at."""
    filled = (packet for packet in container.demux(stream) if packet.size)
    try:
        yield from dropwhile(lambda p: stream.type == "video" and not p.is_keyframe, filled)
    except av.FFmpegError as error:
        name = container.name.removeprefix("file:")
        raise MediaError(f"{name} {TRUNCATED}") from error
