"""A multipart body, read as it arrives, so that the API holds no upload in memory or on disk."""

from collections.abc import Iterator
from dataclasses import dataclass

import anyio
from fastapi import Request
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.http import parse_options_header
from werkzeug.sansio.multipart import Data, Epilogue, Event, Field, File, MultipartDecoder, NeedData

from cospeech_services.api.access import refusal

_SILENCE_S = 60
_MAX_BUFFER_BYTES = 4 * 2**20
_MAX_TEXT_BYTES = 200


@dataclass
class Part:
    name: str
    filename: str | None  # None for text
    _events: Iterator[Event]
    _more: bool = True
    _left: bytes = b""

    def read(self, size: int = -1) -> bytes:
        """Of a file, ``size`` bytes unless it ends first."""
        pieces, count = [self._left], len(self._left)
        while self._more and count < size:
            data = next(self._events)
            assert isinstance(data, Data)
            pieces.append(data.data)
            count, self._more = count + len(data.data), data.more_data
        content = b"".join(pieces)
        self._left = content[size:]
        return content[:size]

    def text(self) -> str:
        content = self.read(_MAX_TEXT_BYTES + 1)
        text = content.decode(errors="replace").strip()
        if len(content) > _MAX_TEXT_BYTES or not text.isprintable():
            raise refusal(
                422, f"{self.name!r} is not a short line of text. Was it meant as a file?"
            )
        return text


def check_length(request: Request, max_bytes: int) -> None:
    _check_size(int(request.headers.get("content-length", 0)), max_bytes)


def parts(request: Request, max_bytes: int) -> Iterator[Part]:
    """For a worker thread. Read each part to its end before asking for the next."""
    events = _events(request, max_bytes)
    for event in events:
        if isinstance(event, File | Field):
            yield Part(event.name or "", getattr(event, "filename", None), events)


def _events(request: Request, max_bytes: int) -> Iterator[Event]:
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != "multipart/form-data" or "boundary" not in options:
        raise refusal(415, "send the files as multipart/form-data. The API fetches no URLs.")
    decoder = MultipartDecoder(options["boundary"].encode(), _MAX_BUFFER_BYTES)
    body, size_bytes = request.stream(), 0

    async def receive() -> bytes | None:
        with anyio.fail_after(_SILENCE_S):
            return await anext(body, None) or None

    try:
        while not isinstance(event := decoder.next_event(), Epilogue):
            if isinstance(event, NeedData):
                decoder.receive_data(data := anyio.from_thread.run(receive))
                _check_size(size_bytes := size_bytes + len(data or b""), max_bytes)
            else:
                yield event
    except TimeoutError:
        raise refusal(408, f"nothing arrived for {_SILENCE_S} s. Send it again.") from None
    except ValueError, RequestEntityTooLarge:
        raise refusal(400, "the multipart body is malformed or cut short.") from None


def _check_size(size_bytes: int, max_bytes: int) -> None:
    if size_bytes > max_bytes:
        raise refusal(
            413,
            f"the upload is over this token's {max_bytes:,} bytes. Compress or split the video.",
        )
