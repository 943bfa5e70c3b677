"""What lies under the dub. A line changes it only around itself, so an edit leaves the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cospeech.media.fades import Fades, joined
from cospeech.media.loudness import DEFAULT_LUFS, lufs_during
from cospeech.media.probe import Media
from cospeech.media.room import with_room_tone
from cospeech.media.sound import BLOCK_S, TRACK_RATE_HZ, sound_blocks
from cospeech.plan import Span

FADE_S = 0.8
# A detector misses a word's soft onset, and more of its tail and echo.
MARGIN_BEFORE_S = 0.15
MARGIN_AFTER_S = 0.25
DUCK_DB = -15
DUCK_S = 0.5
BACKGROUND_UNDER_DUB_DB = 10
TONE_UNDER_DUB_DB = 50
TONE_FALL_DB_PER_S = 15  # from a louder room's own level, at a seam
_EVEN = 1 / 0.6  # loudness goes as the amplitude to the power of 0.6
_STEPS_S = np.linspace(0, BLOCK_S, 101)  # where in a block the gains are worked out


def original_bed(
    media: Media, speech: Sequence[Span], spoken: Sequence[Span], channels: int, duration_s: float
) -> Iterator[np.ndarray]:
    """The original between its speech, and room tone for whatever of the room that leaves out."""
    padded = (
        Span(start_s=span.start_s - MARGIN_BEFORE_S, end_s=span.end_s + MARGIN_AFTER_S)
        for span in speech
    )
    muted = Fades.around(joined(padded, media.duration_s), FADE_S)
    lines = Fades.around(joined(spoken, media.duration_s), DUCK_S)
    heard = Fades.around(((span.start_s, span.end_s) for span in speech), 0.01)
    rooms = with_room_tone(_blocks(media.path, channels, duration_s), heard)
    for index, room in enumerate(rooms):
        times_s = index * BLOCK_S + _STEPS_S
        duck = _amplitude(DUCK_DB * (1 - lines.at(times_s)))
        kept = muted.at(times_s) ** _EVEN * duck
        caps = _amplitude(-TONE_UNDER_DUB_DB) / np.maximum(room.shares, 1e-9)
        wanted = np.maximum(
            np.interp(_STEPS_S, (0, BLOCK_S), caps.clip(max=1)),
            _amplitude(-TONE_FALL_DB_PER_S * muted.depth_s(times_s)) * duck,
        )
        # The two are unrelated, so their powers add.
        fill = np.sqrt((wanted**2 - kept**2).clip(0))
        fill *= ((media.duration_s - times_s) / DUCK_S).clip(0, 1)
        yield _scaled(room.sound, kept) + _scaled(room.tone, fill)


def background_bed(
    background: Path,
    media: Media,
    speech: Sequence[Span],
    spoken: Sequence[Span],
    channels: int,
    duration_s: float,
) -> Iterator[np.ndarray]:
    """A track that was mixed to lie under speech is left alone, and a louder one is ducked."""
    bed = lufs_during(background, speech or [Span(start_s=0, end_s=media.duration_s)])
    dub = lufs_during(media.path, speech) or DEFAULT_LUFS
    duck_db = 0 if bed is None else min(0, dub - BACKGROUND_UNDER_DUB_DB - bed)
    lines = Fades.around(joined(spoken, duration_s), DUCK_S)
    for index, block in enumerate(_blocks(background, channels, duration_s)):
        times_s = index * BLOCK_S + _STEPS_S
        ending = ((duration_s - times_s) / FADE_S).clip(0, 1) ** _EVEN
        yield _scaled(block, _amplitude(duck_db * (1 - lines.at(times_s))) * ending)


def _blocks(path: Path, channels: int, duration_s: float) -> Iterator[np.ndarray]:
    blocks = sound_blocks(path, TRACK_RATE_HZ, channels, end_s=duration_s)
    return (block.reshape(-1, channels) for block in blocks)


def _amplitude(level_db: np.ndarray | float) -> np.ndarray:
    return np.asarray(10 ** (level_db / 20))


def _scaled(block: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """``gains`` are those at the steps."""
    gains = gains.astype(np.float32)
    ramp = np.arange(step := round(_STEPS_S[1] * TRACK_RATE_HZ), dtype=np.float32) / step
    smooth = (gains[:-1, None] + np.diff(gains)[:, None] * ramp).ravel()
    return (block.T * smooth[: len(block)]).T
