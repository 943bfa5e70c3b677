"""Where someone speaks. This decides what is muted under the dub, so doubt counts as speech."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch.nn import functional

from cospeech.hearing import RATE_HZ
from cospeech.hub import fetch
from cospeech.media.sound import sound_blocks
from cospeech.plan import Span
from cospeech_models.vad import CONTEXT_SAMPLES, FRAME_SAMPLES, Detector

_FRAME_S = FRAME_SAMPLES / RATE_HZ
_BATCH_S = 20  # a whole number of frames
# A stretch is speech while it stays over the lower probability, if it ever reaches the higher.
_MAYBE, _SURELY = 0.1, 0.35
_PIECE_FRAMES, _USUAL_RMS, _MOST_GAIN = 32, 0.03, 100
# A detector that has just started takes any note for a voice, so each piece has a run-up.
_RUN_UP_FRAMES = 24
_RUN_UP_SAMPLES = _RUN_UP_FRAMES * FRAME_SAMPLES
_OVERLAP_SAMPLES = _RUN_UP_SAMPLES + CONTEXT_SAMPLES
_LEAD_S = 0.08  # the detector is late for soft onsets
_LEAST_PAUSE_S = 0.25


def find_speech(path: Path) -> tuple[Span, ...]:
    """The spans of speech in a video or recording, in order and at least 0.25 s apart."""
    spans: list[Span] = []
    for start_s, end_s in _stretches(_probabilities(sound_blocks(path, RATE_HZ))):
        start_s = max(0.0, start_s - _LEAD_S)
        if spans and start_s - spans[-1].end_s < _LEAST_PAUSE_S:
            start_s = spans.pop().start_s
        spans.append(Span(start_s=round(start_s, 3), end_s=round(end_s, 3)))
    return tuple(spans)


@torch.inference_mode()
def speech_share(sound: np.ndarray) -> float:
    """How much of a short sound is surely speech. ``find_speech`` lets some music through."""
    # Heard twice over, so that the first time is the detector's run-up.
    probabilities = _detector()(torch.from_numpy(np.tile(sound, 2))[None])[0][0]
    return float((probabilities[len(probabilities) // 2 :] > 0.5).float().mean())


def _stretches(frames: Iterable[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    start_s = end_s = peak = 0.0
    for time_s, probability in frames:
        if probability >= _MAYBE:
            end_s, peak = time_s, max(peak, probability)
            continue
        if peak >= _SURELY:
            yield start_s, end_s
        start_s, peak = time_s, 0.0
    if peak >= _SURELY:
        yield start_s, end_s


def _probabilities(seconds: Iterator[np.ndarray]) -> Iterator[tuple[float, float]]:
    """For each frame, when it ends and the probability that it is speech."""
    context, state, start_s = torch.zeros(_OVERLAP_SAMPLES), None, 0.0
    while batch := list(islice(seconds, _BATCH_S)):
        samples = sum(map(len, batch))
        padding = torch.zeros(-samples % FRAME_SAMPLES)
        sound = torch.cat([context, *map(torch.from_numpy, batch), padding])
        detector = _detector()
        with torch.inference_mode():
            running, state = detector(sound[None, _RUN_UP_SAMPLES:], state)
            probabilities = torch.maximum(running[0], _afresh(detector, sound))
        for count, probability in enumerate(probabilities.tolist(), 1):
            yield start_s + min(count * _FRAME_S, samples / RATE_HZ), probability
        context, start_s = sound[-_OVERLAP_SAMPLES:], start_s + _BATCH_S


def _afresh(detector: Detector, sound: torch.Tensor) -> torch.Tensor:
    """A second opinion, on short pieces brought up to a usual level.

    The running detector misses very quiet speech, and after some seconds of loud music it stays
    deaf to a voice in it.
    """
    step = _PIECE_FRAMES * FRAME_SAMPLES
    samples = len(sound) - _OVERLAP_SAMPLES
    pieces = functional.pad(sound, (0, -samples % step)).unfold(0, _OVERLAP_SAMPLES + step, step)
    gains = (_USUAL_RMS / pieces.std(1, keepdim=True)).clamp(1, _MOST_GAIN)
    return detector(pieces * gains)[0][:, _RUN_UP_FRAMES:].flatten()[: samples // FRAME_SAMPLES]


@cache
def _detector() -> Detector:
    return Detector(load_file(fetch("vad") / "vad.safetensors"))
