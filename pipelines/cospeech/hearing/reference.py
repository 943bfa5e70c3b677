"""The speech in a recording that a voice is best matched to."""

import math
from collections.abc import Sequence
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from cospeech.hearing import RATE_HZ
from cospeech.hearing.speaker import RMS, embed
from cospeech.hearing.speech import speech_share
from cospeech.media.sound import read_sound
from cospeech.plan import Span

EXCERPT_S, LEAST_EXCERPT_S = 3.0, 0.3
TRIED, KEPT_S = 32, 30.0  # so the time does not grow with the recording
ENOUGH_S = 10.0  # past this, more speech is not worth more noise
CLEAR_MARGIN_DB = 8.0
LEAST_SPEECH_SHARE = 0.4
SAME_VOICE, JUDGED_S = 0.68, 1.5  # a shorter excerpt's embedding says little
_FRAME = RATE_HZ // 40


def cleanest_speech(recording: Path, speech: Sequence[Span]) -> np.ndarray:
    """Up to ``KEPT_S`` of whoever speaks most, at ``RATE_HZ`` and one level. It may be empty."""
    heard = (read_sound(recording, RATE_HZ, *span) for span in _excerpts(speech))
    excerpts = [one * (RMS / one.std()) for one in heard if len(one) > _FRAME and one.std()]
    excerpts = _main_speakers([one for one in excerpts if speech_share(one) >= LEAST_SPEECH_SHARE])
    clearness_db = [_clearness_db(one) for one in excerpts]
    kept, kept_s = [], 0.0
    for i in np.argsort(clearness_db)[::-1]:
        is_clear = clearness_db[i] > max(clearness_db) - CLEAR_MARGIN_DB
        if kept_s < (KEPT_S if is_clear else ENOUGH_S):
            kept.append(i)
            kept_s += len(excerpts[i]) / RATE_HZ
    return np.concatenate([np.zeros(0, np.float32), *(excerpts[i] for i in sorted(kept))])


def _excerpts(speech: Sequence[Span]) -> list[tuple[float, float]]:
    """Spread evenly over the speech."""
    spans: list[tuple[float, float]] = []
    for span in speech:
        if span.duration_s >= LEAST_EXCERPT_S:
            count = max(1, round(span.duration_s / EXCERPT_S))
            spans += pairwise(np.linspace(span.start_s, span.end_s, count + 1).tolist())
    long = [span for span in spans if span[1] - span[0] >= JUDGED_S]
    spans = long if len(long) >= TRIED else spans
    return [spans[i] for i in np.linspace(0, len(spans) - 1, min(TRIED, len(spans)), dtype=int)]


def _main_speakers(excerpts: list[np.ndarray]) -> list[np.ndarray]:
    """A blend of a lecturer and a questioner would sound like neither."""
    judged = [one for one in excerpts if len(one) >= JUDGED_S * RATE_HZ]
    if len(judged) < 3:
        return excerpts
    embeddings = np.stack([embed(one) for one in judged])
    likeness = embeddings @ embeddings.T
    # A soft count of like excerpts, so that the most typical one wins a tie.
    typical = (likeness - SAME_VOICE + 0.1).clip(0, 0.2).sum(axis=1).argmax()
    centre = embeddings[likeness[typical] >= SAME_VOICE].sum(axis=0)
    same = embeddings @ centre >= SAME_VOICE * np.linalg.norm(centre)
    return excerpts if same.all() else list(compress(judged, same))


def _clearness_db(sound: np.ndarray) -> float:
    """How far the quiet moments are under the loud. Noise, music and echo all fill them."""
    frames = sound[: len(sound) // _FRAME * _FRAME].reshape(-1, _FRAME)
    quiet, loud = np.quantile(frames.var(axis=1), [0.1, 0.9])
    # A gate or a cut gives perfect silence, which says nothing of the speech.
    return 10 * math.log10((loud + 1e-12) / (quiet + 1e-4 * loud + 1e-12))
