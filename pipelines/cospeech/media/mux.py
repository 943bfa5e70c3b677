"""The dubbed MP4."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.stream import Disposition

from cospeech.errors import MediaError
from cospeech.media.container import open_media
from cospeech.media.probe import Media
from cospeech.media.tracks import Track, encode_sound, original_track, picture_track

SYNTHETIC = "The speech in the first audio track is synthetic. Dubbed by cospeech."
# MP4 names languages by ISO 639-2.
LANGUAGE_TAGS = {"en": "eng", "es": "spa", "fr": "fra", "hi": "hin", "it": "ita", "pt": "por"}


def write_video(path: Path, media: Media, dub: Iterable[np.ndarray], lang: str) -> None:
    """The picture, then the dub as the default sound, then the original sound if there is any."""
    with ExitStack() as stack:
        # Each track reads the source for itself, so badly interleaved input fills no buffer.
        pictures, sounds = (stack.enter_context(open_media(media.path)) for _ in range(2))
        out = stack.enter_context(_mp4(path, media))
        out.metadata["comment"] = SYNTHETIC
        tracks = [picture_track(out, media, pictures), encode_sound(out, dub)]
        tracks[0].stream.disposition = Disposition.default
        _label(tracks[1], "Dub (synthetic speech)", Disposition.default | Disposition.dub)
        tracks[1].stream.metadata["language"] = LANGUAGE_TAGS.get(lang[:2], "und")
        if media.has_audio:
            tracks.append(original_track(out, media, sounds))
            _label(tracks[2], "Original", Disposition.original)
        _interleave(out, tracks)


def write_with_sound(path: Path, silent: Media, media: Media) -> None:
    """The picture of ``silent``, with the sound of ``media`` if there is any."""
    with (
        open_media(silent.path) as pictures,
        open_media(media.path) as sounds,
        _mp4(path, media) as out,
    ):
        tracks = [picture_track(out, silent, pictures)]
        if media.has_audio:
            tracks.append(original_track(out, media, sounds))
        _interleave(out, tracks)


def extract_original(dub: Path, path: Path) -> None:
    """The picture and the original sound of one of our dubs, as they are."""
    with open_media(dub) as source, av.open(f"file:{path}", "w", "mp4") as out:
        streams = [*source.streams.video, *source.streams.audio[1:]]
        copies = {stream.index: out.add_stream_from_template(stream) for stream in streams}
        for packet in source.demux(*streams):
            if packet.size:
                packet.stream = copies[packet.stream_index]
                out.mux(packet)


@contextmanager
def _mp4(path: Path, media: Media) -> Iterator[OutputContainer]:
    try:
        options = {"movflags": "+faststart"}
        with av.open(f"file:{path}", "w", "mp4", container_options=options) as out:
            yield out
    except OSError:
        raise  # the disk's doing, not the video's
    except av.FFmpegError as error:
        raise MediaError(
            f"{media.path} cannot be put into an MP4 ({error.strerror}); "
            "convert it to H.264 and AAC"
        ) from error


def _interleave(out: OutputContainer, tracks: Iterable[Track]) -> None:
    out.start_encoding()
    for packet in heapq.merge(*(track.packets for track in tracks), key=_decoding_time_s):
        out.mux(packet)


def _label(track: Track, title: str, disposition: Disposition) -> None:
    # Players differ in which of the two they show.
    track.stream.metadata.update(title=title, handler_name=title)
    track.stream.disposition = disposition


def _decoding_time_s(packet: av.Packet) -> float:
    return (packet.dts or 0) * float(packet.time_base)
