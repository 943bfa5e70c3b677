"""How a person's hands move, apart from how the camera does."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from cospeech_models import motion
from cospeech_models.body import (
    GLIMPSE,
    SHOULDERS,
    WRISTS,
    Floats,
    midpoint,
    neck_length,
    shoulder_width,
)

# The apex measure smooths over 60 ms. A view that skips frames is smoother already.
_SMOOTHING_S = 0.05
# A sway below the first speed is part of a gesture. Above the second it is a pan, a zoom or a walk.
_CARRIED_SPEEDS = (0.35, 0.7)
_COVERED_GLIMPSE = 0.1
_COVERING_S = 0.2


@dataclass(frozen=True, eq=False)
class Hands:
    """The wrists as two trackers saw them, in shoulder widths a second."""

    speeds: NDArray[np.float32]  # [steps, view, hand], NaN where unseen
    discord: NDArray[np.float32]  # [steps], how far the velocities may be off
    covered: NDArray[np.bool_]  # [steps, hand], behind something, or just before or after

    @classmethod
    def unseen(cls, steps: int) -> Self:
        speeds = np.full((steps, 2, 2), np.nan, np.float32)
        return cls(speeds, np.zeros(steps, np.float32), np.zeros((steps, 2), np.bool_))

    def paste(self, first_step: int, part: Self) -> slice:
        """Copy in as much of ``part`` as fits, and say where it went."""
        steps = slice(first_step, first_step + len(part.speeds))
        count = len(self.speeds[steps])
        self.speeds[steps] = part.speeds[:count]
        self.discord[steps] = part.discord[:count]
        self.covered[steps] = part.covered[:count]
        return steps

    def faster(self) -> NDArray[np.float32]:
        """The faster wrist's speed [steps, view], 0 where unseen."""
        return np.nan_to_num(self.speeds).max(axis=2)

    def leader(self, steps: int | NDArray[np.intp]) -> NDArray[np.intp]:
        """Which hand is the faster at these steps."""
        return np.nan_to_num(self.speeds[steps]).sum(axis=-2).argmax(axis=-1)


def measure_hands(times_s: Floats, views: Floats, grid_s: Floats, kept: slice) -> Hands:
    """Measure one shot's poses [frames, view, landmarks, 4] on the grid, and keep those steps."""
    places = motion.resample(times_s, views[..., :2], grid_s) / np.median(shoulder_width(views))
    carried = _carried(places.mean(axis=1))
    velocity = motion.rate(places[:, :, WRISTS], _SMOOTHING_S) - carried[:, None]
    seen = motion.wrists_seen(times_s, views, grid_s)
    speeds = np.where(seen, np.linalg.norm(velocity, axis=-1), np.nan)
    # Landmarks trail a moving camera unevenly, so what was taken off for it is in doubt too.
    doubts = np.linalg.norm([velocity[:, 0] - velocity[:, 1], carried / 2], axis=-1).sum(axis=0)
    discord = (doubts * seen.any(axis=1)).max(axis=1)
    covered = _covered(motion.resample(times_s, views[:, :, WRISTS], grid_s))
    return Hands(
        speeds[kept].astype(np.float32), discord[kept].astype(np.float32), covered[kept].copy()
    )


def _covered(wrists: Floats) -> NDArray[np.bool_]:
    """When a hand goes behind something, the tracker's guess leaps, and visibility lags."""
    hidden = ((wrists[..., GLIMPSE] < _COVERED_GLIMPSE) & (wrists[..., 1] < 1)).all(axis=1)
    return binary_dilation(hidden, np.ones((2 * motion.steps(_COVERING_S) + 1, 1)))


def _carried(places: Floats) -> Floats:
    """The velocity [steps, hand, 2] that the wrists owe to a fast move of the whole body."""
    middle = midpoint(places, SHOULDERS)[:, None]
    # A zoom grows the shoulders and the neck alike. A turn or a shrug changes only one.
    sizes = np.column_stack([shoulder_width(places), neck_length(places)])
    growth = motion.rate(np.log(sizes + 1e-6), _SMOOTHING_S)
    zoom = np.median(np.column_stack([growth, np.zeros(len(growth))]), axis=1)
    reach = motion.smooth(places[:, WRISTS] - middle)
    carried = motion.rate(middle, _SMOOTHING_S) + zoom[:, None, None] * reach
    share = np.interp(np.linalg.norm(carried, axis=-1, keepdims=True), _CARRIED_SPEEDS, (0, 1))
    return share * carried
