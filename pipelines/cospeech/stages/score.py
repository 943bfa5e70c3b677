"""The score stage: each stroke's surprisal, and the salience that follows from it."""

from collections import Counter, defaultdict
from dataclasses import replace

from cospeech.gesture_lm import GestureLm
from cospeech.gestures import Gestures
from cospeech.plan import Stroke
from cospeech_models.grid import cells
from cospeech_models.strokes import USUAL_SURPRISAL, salience
from cospeech_models.surprisal import hand_surprisal, held_poses, next_poses


def score(gestures: Gestures, lm: GestureLm) -> Gestures:
    """A stroke is judged by where it takes its hand, given the poses held before it began."""
    began_s, poses = held_poses(gestures.times_s, gestures.body_labels)
    starts_s = [stroke.start_s for stroke in gestures.strokes]
    counts = began_s.searchsorted(starts_s, side="right").tolist()
    expected = next_poses(lm.network, poses.tolist(), counts)
    scored = []
    ends: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)  # by held pose and hand
    for stroke, count, probabilities in zip(gestures.strokes, counts, expected, strict=True):
        hand = int(stroke.hand == "right")
        cell = cells(_last_label(gestures, stroke))[hand]
        # With no earlier pose, the model would only say how odd this speaker's posture is.
        bits = USUAL_SURPRISAL
        if count and cell:
            bits = hand_surprisal(probabilities, hand, cell, ends[count, hand])
            ends[count, hand][cell] += 1
        scored.append(with_surprisal(stroke, bits))
    return replace(gestures, strokes=tuple(scored))


def with_surprisal(stroke: Stroke, bits: float) -> Stroke:
    salient = salience(stroke.confidence, stroke.size, bits)
    return stroke.model_copy(update={"surprisal": round(bits, 2), "salience": round(salient, 3)})


def _last_label(gestures: Gestures, stroke: Stroke) -> int:
    frame = int(gestures.times_s.searchsorted(stroke.end_s, side="right")) - 1
    return int(gestures.body_labels[max(0, frame)])
