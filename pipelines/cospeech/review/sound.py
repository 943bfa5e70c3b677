"""The sound that the page plays, in pieces that start anywhere and fade into each other."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile

from cospeech.media.limiter import limit
from cospeech.media.sound import TRACK_RATE_HZ, channel_count, read_sound, sound_blocks
from cospeech.plan import Line
from cospeech.review.session import State

PIECE_S = 4
OVERLAP_S = 0.01  # hides the seam between two pieces, which are resampled apart
SMEAR_S = 0.025  # how far AAC spreads a line's sound. Lines are twice this apart

_SIZE = round((PIECE_S + OVERLAP_S) * TRACK_RATE_HZ)
_channel_count = lru_cache(channel_count)


def original_piece(video: Path, start_s: float) -> np.ndarray:
    """Float32 [samples, channels], with silence where the sound has ended."""
    channels = _channel_count(video)
    piece, filled = np.zeros((_SIZE, channels), np.float32), 0
    end_s = start_s + _SIZE / TRACK_RATE_HZ
    for block in sound_blocks(video, TRACK_RATE_HZ, channels, start_s, end_s):
        room = piece[filled : filled + len(block)]
        room[:] = block.reshape(-1, channels)[: len(room)]
        filled += len(block)
    return piece


def dub_piece(video: Path, state: State, start_s: float) -> np.ndarray:
    """The exported sound, silent where a line is out of date, with the new lines over it."""
    piece = original_piece(video, start_s)
    times_s = start_s + np.arange(_SIZE) / TRACK_RATE_HZ
    for line in _during(state.outdated, start_s):
        outside_s = np.maximum(line.start_s - times_s, times_s - line.end_s)
        piece *= np.clip(outside_s / SMEAR_S - 1, 0, 1)[:, None]
    if not (fresh := _during(state.fresh, start_s)):
        return piece
    gain = 10 ** (state.draft.plan.gain_db / 20) / piece.shape[1] ** 0.5
    for line in fresh:
        samples = read_sound(state.draft.parts[line.id], TRACK_RATE_HZ)
        offset = round(line.start_s * TRACK_RATE_HZ) - round(start_s * TRACK_RATE_HZ)
        within = samples[max(0, -offset) : max(0, _SIZE - offset)]
        piece[max(0, offset) :][: len(within)] += gain * within[:, None]
    return np.concatenate(list(limit([piece], TRACK_RATE_HZ)))


def to_wav(piece: np.ndarray) -> bytes:
    ramp = np.linspace(0, 1, round(OVERLAP_S * TRACK_RATE_HZ))
    level = np.concatenate([ramp, np.ones(len(piece) - 2 * len(ramp)), 1 - ramp])
    wav = io.BytesIO()
    soundfile.write(wav, piece * level[:, None], TRACK_RATE_HZ, "FLOAT", format="WAV")
    return wav.getvalue()


def _during(lines: Sequence[Line], start_s: float) -> list[Line]:
    """With a margin, for the fades."""
    return [one for one in lines if start_s - 1 < one.end_s and one.start_s < start_s + PIECE_S + 1]
