"""From the outputs of BlazePose's networks to places in the frame, as MediaPipe reads them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from cospeech_models.body import LANDMARKS, Floats

_DETECTOR_PX, _LANDMARKER_PX = 224, 256
# The centres of the detector's anchors: grids of three sizes, with several to a cell.
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, each, axis=0)
        for cells, each in ((28, 2), (14, 2), (7, 6))
    ]
)
_BODY_MARGIN = 1.25
_POINTS = LANDMARKS + 2  # the last two place the next square
_KERNEL = np.arange(-3, 4)
_MIN_HEAT = 0.5


@dataclass(frozen=True, eq=False)
class Square:
    """A part of the frame, perhaps turned or mirrored. All is (x, y) in frame heights."""

    centre: Floats
    across: Floats  # its top edge, from left to right
    down: Floats  # its left edge, from top to bottom

    @classmethod
    def upright(cls, centre: Floats, side: float) -> Self:
        return cls(centre, np.array([side, 0]), np.array([0, side]))

    @classmethod
    def around(cls, aspect: float) -> Self:
        """The least that holds a frame ``aspect`` times as wide as it is high."""
        return cls.upright(np.array([aspect / 2, 0.5]), max(aspect, 1))

    @classmethod
    def of_body(cls, points: Floats) -> Self:
        """From the hips' middle and a point above the head, as both networks give them."""
        hips, top = points
        down = 2 * _BODY_MARGIN * (hips - top)
        return cls(hips, np.array([down[1], -down[0]]), down)

    def mirrored(self) -> Square:
        return Square(self.centre, -self.across, self.down)

    def to_frame(self, points: Floats) -> Floats:
        """[..., 2], from shares of the square's sides."""
        return self.centre + (points - 0.5) @ np.array([self.across, self.down])


def best_detection(boxes: Floats, odds: Floats) -> Floats | None:
    """The two points for ``Square.of_body``, averaged over the anchors that see the best face.

    ``boxes`` [anchors, 12] holds the face's centre and size, then four points. ``odds`` are logs.
    """
    found = odds > 0
    if not found.any():
        return None
    boxes, anchors = boxes[found].reshape(-1, 6, 2) / _DETECTOR_PX, _ANCHORS[found]
    scores, faces = expit(odds[found]), boxes[:, 0] + anchors
    best = odds[found].argmax()
    same = np.abs(faces - faces[best]).max(axis=1) <= np.abs(boxes[best, 1]).max() / 2
    return np.average(boxes[same, 2:4] + anchors[same, None], axis=0, weights=scores[same])


def refined(places: Floats, heatmap: Floats) -> tuple[Floats, Floats]:
    """Points [35, 2] in the square, each moved to the heat around it, and their visibility."""
    places = places.reshape(-1, 5)[:_POINTS]
    points, side = places[:, :2] / _LANDMARKER_PX, len(heatmap)
    cells = (points * side).astype(int)[:, :, None] + _KERNEL  # [points, axis, kernel]
    inside = (cells >= 0) & (cells < side)
    columns, rows = cells.clip(0, side - 1).swapaxes(0, 1)
    heat = expit(heatmap[rows[:, :, None], columns[:, None], np.arange(_POINTS)[:, None, None]])
    heat *= inside[:, 1, :, None] & inside[:, 0, None]
    sure = (heat.max(axis=(1, 2)) >= _MIN_HEAT) & inside[:, :, len(_KERNEL) // 2].all(axis=1)
    weights = np.stack([heat.sum(axis=1), heat.sum(axis=2)], axis=1)[sure]
    points[sure] = (weights * cells[sure]).sum(axis=2) / weights.sum(axis=2) / side
    return points, expit(places[:, 3])
