"""Setting a line's phrases at their times, by lengthening or shortening the silences between."""

from collections.abc import Sequence

import numpy as np

from cospeech.speech.performance import Take
from cospeech_models.kokoro import RATE_HZ

FADE_S = 0.01
# How much of the silence beside a phrase stays with it. More would keep half of a breath.
BEFORE_S, AFTER_S = 0.02, 0.05


def splice(wave: np.ndarray, takes: Sequence[Take]) -> np.ndarray:
    """The line's sound, from its first take's start to its last one's end."""
    origin_s = takes[0].start_s + takes[0].shift_s
    line = np.zeros(_samples(takes[-1].end_s + takes[-1].shift_s - origin_s), np.float32)
    for i, take in enumerate(takes):
        start_s, end_s = take.start_s, take.end_s
        if i > 0:
            start_s -= min(BEFORE_S, _room_s(takes[i - 1], take) / 3)
        if i + 1 < len(takes):
            end_s += min(AFTER_S, 2 * _room_s(take, takes[i + 1]) / 3)
        at = _samples(start_s + take.shift_s - origin_s)
        piece = wave[_samples(start_s) : _samples(end_s)][: len(line) - at]
        ramp = (np.arange(len(piece)) / _samples(FADE_S)).clip(max=1)
        fade = np.minimum(ramp, ramp[::-1])  # nested in another, this takes mypy minutes
        line[at : at + len(piece)] += piece * fade
    return line


def _room_s(before: Take, after: Take) -> float:
    """The silence between two takes, as rendered or as heard, whichever is shorter."""
    return after.start_s - before.end_s + min(0.0, after.shift_s - before.shift_s)


def _samples(time_s: float) -> int:
    return round(time_s * RATE_HZ)
