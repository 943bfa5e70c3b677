"""What the speaker's hands do over a whole video."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cospeech.plan import Stroke
from cospeech_models.skeleton import JOINTS

SPEED_STEP_S = 0.01


def step_count(duration_s: float) -> int:
    """How many points of the speed grid cover a video, both ends included."""
    return math.floor(duration_s / SPEED_STEP_S + 1e-6) + 1


@dataclass(frozen=True, eq=False)
class Gestures:
    times_s: NDArray[np.float64]  # [frames]
    labels: NDArray[np.uint8]  # [frames], the grid label from 1 to 81, or 0 for no person
    body_labels: NDArray[np.uint8]  # [frames], the same in the grid that the body sizes
    middle_x: NDArray[np.float32]  # [frames], the grids' axis, in frame heights from the left
    joints: NDArray[np.float16]  # [frames, 7, 3], as in ``cospeech_models.skeleton``; 0 for nobody
    strokes: tuple[Stroke, ...]  # in order of time

    # These have a value every SPEED_STEP_S from 0.
    speed: NDArray[np.float32]  # the faster wrist's, in shoulder widths a second; 0 where unseen
    person: NDArray[np.bool_]
    hands: NDArray[np.bool_]
    quiet: NDArray[np.bool_]  # the person in view is clearly not talking

    crops: NDArray[np.uint8] | None = None  # [frames, side, side, 3], if pose was asked for them

    def between(self, start_s: float, end_s: float) -> list[Stroke]:
        return [stroke for stroke in self.strokes if start_s <= stroke.apex_s <= end_s]

    @classmethod
    def none(cls, duration_s: float) -> Self:
        """The gestures of a video that nobody looked at."""
        steps = step_count(duration_s)
        return cls(
            times_s=np.zeros(0),
            labels=np.zeros(0, np.uint8),
            body_labels=np.zeros(0, np.uint8),
            middle_x=np.zeros(0, np.float32),
            joints=np.zeros((0, len(JOINTS), 3), np.float16),
            strokes=(),
            speed=np.zeros(steps, np.float32),
            person=np.zeros(steps, np.bool_),
            hands=np.zeros(steps, np.bool_),
            quiet=np.zeros(steps, np.bool_),
        )
