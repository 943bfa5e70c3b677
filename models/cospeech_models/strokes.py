"""Strokes: the peaks of wrist speed that are the hand's doing and not the tracker's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks
from scipy.special import expit

from cospeech_models import motion
from cospeech_models.body import Floats
from cospeech_models.hands import Hands

# A logistic regression on the columns of ``weigh_peaks``, from tests/benchmarks/strokes.py --fit.
WEIGHTS = np.array([7.43, 4.03, -9.01])
# Low, because the weights were fitted on views that saw every second frame, and so agreed better.
MIN_CONFIDENCE = 0.2

# Candidates are looser than apexes, since another run of the tracker might favour them.
_CANDIDATE_HEIGHT = 0.85  # of the apex threshold
_CANDIDATE_PROMINENCE = 0.15
_CANDIDATE_GAP_S = 0.2

_TRIALS = 64
_NOISE_PER_DISCORD = 0.45
_LEAST_NOISE = 0.03
_NOISE_SMOOTHING_S = 0.05
_DISCORD_SMOOTHING_S = 0.2

_MAX_HALF_STROKE_S = 0.5
_REST_SHARE = 0.2  # of the apex's speed
_HALF_SALIENT_SIZE = 0.2
USUAL_SURPRISAL = 2.0  # in bits


@dataclass(frozen=True)
class Movement:
    """A stroke, in steps of the grid."""

    start: int
    apex: int
    end: int
    hand: int  # 0 is the left
    size: float  # the wrist's path, in shoulder widths
    confidence: float
    salience: float


def find_strokes(hands: Hands) -> list[Movement]:
    peaks, evidence = weigh_peaks(hands)
    return [
        _stroke_at(int(apex), hands, float(confidence))
        for apex, confidence in zip(peaks, expit(evidence @ WEIGHTS), strict=True)
        if confidence >= MIN_CONFIDENCE
    ]


def salience(confidence: float, size: float, surprisal: float = USUAL_SURPRISAL) -> float:
    """How much a stroke deserves an accent. A surprising one counts as larger than it is.

    It never passes the confidence, because a tracker's glitch is both large and surprising.
    """
    weight = size * 2 ** (surprisal - USUAL_SURPRISAL)
    return confidence * weight / (weight + _HALF_SALIENT_SIZE)


def weigh_peaks(hands: Hands) -> tuple[NDArray[np.intp], Floats]:
    """The steps that may be apexes, and the evidence [peaks, 3] for each.

    The columns are how well a peak survives noise, the slower view's share of its speed, and 1.
    """
    views = hands.faster()
    speed = views.mean(axis=1)
    threshold = motion.apex_threshold(speed)
    peaks, _ = find_peaks(
        speed,
        height=_CANDIDATE_HEIGHT * threshold,
        prominence=_CANDIDATE_PROMINENCE,
        distance=motion.steps(_CANDIDATE_GAP_S),
    )
    peaks = peaks[~hands.covered[peaks, hands.leader(peaks)]]
    survival = _survival(peaks, speed, hands.discord, threshold)
    balance = views[peaks].min(axis=1) / speed[peaks]
    return peaks, np.column_stack([survival, balance, np.ones(len(peaks))])


def _survival(peaks: NDArray[np.intp], speed: Floats, discord: Floats, threshold: float) -> Floats:
    """How often each peak is still an apex once noise as large as the views' discord is added.

    That one test catches a peak that is low, flat, jittery or about level with a neighbour.
    """
    random = np.random.default_rng(0)
    scale = _NOISE_PER_DISCORD * motion.smooth(discord, _DISCORD_SMOOTHING_S) + _LEAST_NOISE
    # Smoothing takes this much from the deviation of white noise.
    scale *= np.sqrt(2 * np.sqrt(np.pi) * _NOISE_SMOOTHING_S / motion.STEP_S)
    survived = np.zeros(len(peaks))
    for _ in range(_TRIALS):
        noise = motion.smooth(random.standard_normal(len(speed)), _NOISE_SMOOTHING_S)
        apexes = motion.speed_peaks(speed + scale * noise, threshold)
        survived += motion.within(peaks, apexes, motion.steps(motion.AGREEMENT_S))
    return survived / _TRIALS


def _stroke_at(apex: int, hands: Hands, confidence: float) -> Movement:
    hand, reach = int(hands.leader(apex)), motion.steps(_MAX_HALF_STROKE_S)
    first = max(0, apex - reach)
    speed = np.nan_to_num(hands.speeds[first : apex + reach + 1, :, hand]).mean(axis=1)
    top = apex - first
    rise, fall = _descent(speed[top::-1]), _descent(speed[top:])
    size = float(speed[top - rise : top + fall + 1].sum()) * motion.STEP_S
    return Movement(
        apex - rise, apex, apex + fall, hand, size, confidence, salience(confidence, size)
    )


def _descent(speed: Floats) -> int:
    """The steps from a peak until the hand all but rests, or gathers speed again."""
    # The two hands and the two views do not peak on the very same step.
    rising = (np.diff(speed) > 0) & (speed[:-1] < speed[0])
    return int(np.append(rising | (speed[:-1] < _REST_SHARE * speed[0]), True).argmax())
