"""The dub's sound track: the lines over a bed, made a block at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cospeech.media.bed import background_bed, original_bed
from cospeech.media.limiter import limit
from cospeech.media.probe import Media
from cospeech.media.sound import BLOCK_S, TRACK_RATE_HZ, channel_count, read_sound
from cospeech.plan import Plan, Span


def mix(
    media: Media, plan: Plan, parts: Sequence[Path], speech: Sequence[Span], background: Path | None
) -> Iterator[np.ndarray]:
    """Blocks of float32 [samples, channels], to the end of the video or of the last line."""
    channels = max(channel_count(path) for path in (media.path, background) if path)
    spoken = [Span(start_s=line.start_s, end_s=line.end_s) for line in plan.lines]
    duration_s = max([media.duration_s, *(span.end_s for span in spoken)])
    if background:
        bed = background_bed(background, media, speech, spoken, channels, duration_s)
    else:
        bed = original_bed(media, speech, spoken, channels, duration_s)
    gain = 10 ** (plan.gain_db / 20) / channels**0.5

    def blocks() -> Iterator[np.ndarray]:
        for dub in _dub_blocks(spoken, parts, duration_s):
            block = np.repeat(gain * dub[:, None], channels, axis=1)
            if (under := next(bed, None)) is not None:
                block[: len(under)] += under
            yield block

    return limit(blocks(), TRACK_RATE_HZ)


def _dub_blocks(
    spoken: Sequence[Span], parts: Sequence[Path], duration_s: float
) -> Iterator[np.ndarray]:
    """The lines alone, each read when its time comes."""
    size, total = BLOCK_S * TRACK_RATE_HZ, round(duration_s * TRACK_RATE_HZ)
    starts = (round(span.start_s * TRACK_RATE_HZ) for span in spoken)
    waiting = sorted(zip(starts, parts, strict=True), reverse=True)
    playing: list[tuple[int, np.ndarray]] = []
    offset = 0
    while offset < total:
        while waiting and waiting[-1][0] < offset + size:
            start, part = waiting.pop()
            samples = read_sound(part, TRACK_RATE_HZ)
            playing.append((start, samples))
            total = max(total, start + len(samples))
        block = np.zeros(min(size, total - offset), np.float32)
        for start, samples in playing:
            piece = samples[max(0, offset - start) : offset + len(block) - start]
            block[max(0, start - offset) :][: len(piece)] += piece
        yield block
        offset += size
        playing = [(start, samples) for start, samples in playing if start + len(samples) > offset]
