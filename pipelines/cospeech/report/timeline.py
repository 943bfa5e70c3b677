"""A plan and its gestures, as ``chart.js`` takes them."""

import base64
import math
from typing import Any

import numpy as np

from cospeech.gestures import SPEED_STEP_S, Gestures
from cospeech.plan import CONTOUR_STEP_S, Plan

SPEED_STRIDE = 2  # every 20 ms is finer than the eye can tell, and halves the page


def followed_apexes_s(plan: Plan) -> set[float | None]:
    return {word.apex_s for line in plan.lines for word in line.words} - {None}


def timeline(plan: Plan, gestures: Gestures) -> dict[str, Any]:
    """What the chart draws. Its curves are a byte a point, where 0 means that there is none."""
    apexes_s = followed_apexes_s(plan)
    duration_s = max([plan.video.duration_s, *(line.end_s for line in plan.lines)])
    pitch_hz = np.zeros(math.ceil(duration_s / CONTOUR_STEP_S) + 1)
    for line in plan.lines:
        room = pitch_hz[max(0, round(line.start_s / CONTOUR_STEP_S)) :]
        room[: len(line.prosody.pitch_hz)] = line.prosody.pitch_hz[: len(room)]
    voiced, seen = pitch_hz > 0, gestures.hands[::SPEED_STRIDE]
    speed = gestures.speed[::SPEED_STRIDE]
    # The scales leave out the rarest values, which would flatten all the others.
    low_hz, high_hz = np.percentile(pitch_hz[voiced], [5, 99.9]) if voiced.any() else (100, 200)
    low_hz, high_hz = 10 * math.floor(low_hz / 12), 10 * math.ceil(high_hz / 9.5)
    top_speed = max(2, math.ceil(np.percentile(speed[seen], 99.8))) if seen.any() else 2
    height = np.log(np.maximum(pitch_hz, 1) / low_hz) / np.log(high_hz / max(low_hz, 1))
    return {
        "duration": duration_s,
        "speed": _curve(speed / top_speed, seen, SPEED_STEP_S * SPEED_STRIDE, 0, top_speed),
        "pitch": _curve(height, voiced & (height >= 0), CONTOUR_STEP_S, low_hz, high_hz),
        "words": [
            [round(word.start_s, 3), round(word.end_s, 3), word.text, word.apex_s]
            for line in plan.lines
            for word in line.words
        ],
        "strokes": [
            [
                round(stroke.start_s, 3),
                round(stroke.end_s, 3),
                round(stroke.apex_s, 3),
                round(stroke.salience, 2),
                stroke.hand,
                stroke.apex_s in apexes_s,
                stroke.surprisal,
            ]
            for stroke in plan.strokes
        ],
        "lines": [
            [round(line.start_s, 3), round(line.end_s, 3), line.text, bool(line.notes)]
            for line in plan.lines
        ],
    }


def _curve(
    heights: np.ndarray, present: np.ndarray, step_s: float, low: int, high: int
) -> dict[str, Any]:
    points = np.where(present, 1 + np.rint(254 * np.clip(heights, 0, 1)), 0).astype(np.uint8)
    encoded = base64.b64encode(points.tobytes()).decode()
    return {"step": step_s, "low": low, "high": high, "points": encoded}
