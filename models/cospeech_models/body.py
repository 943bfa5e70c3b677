"""BlazePose's landmarks. Each pair is (left, right), as the person would say.

A pose is [landmarks, 4]: x and y in frame heights from the top left, the visibility over the last
ten frames or so, and the glimpse, which is the visibility in this frame alone.
"""

import numpy as np
from numpy.typing import NDArray

LANDMARKS = 33
NOSE = 0
EARS = [7, 8]
MOUTH = [9, 10]
SHOULDERS = [11, 12]
ELBOWS = [13, 14]
WRISTS = [15, 16]
FINGERS = [[17, 19, 21], [18, 20, 22]]  # the knuckles of the little and index finger, and the thumb
HIPS = [23, 24]
OPPOSITES = [0, 4, 5, 6, 1, 2, 3] + [i + 1 if i % 2 else i - 1 for i in range(7, LANDMARKS)]

VISIBILITY, GLIMPSE = 2, 3
MIN_VISIBILITY = 0.5

Floats = NDArray[np.floating]


def midpoint(poses: Floats, pair: list[int]) -> Floats:
    """[..., landmarks, 4] to [..., 2]."""
    return poses[..., pair, :2].mean(axis=-2)


def shoulder_width(poses: Floats) -> Floats:
    """[..., landmarks, 4] to [...]."""
    return np.linalg.norm(poses[..., SHOULDERS[0], :2] - poses[..., SHOULDERS[1], :2], axis=-1)


def neck_length(poses: Floats) -> Floats:
    return np.linalg.norm(midpoint(poses, EARS) - midpoint(poses, SHOULDERS), axis=-1)


def body_size(poses: Floats) -> Floats:
    """About a shoulder width, even for someone seen from the side."""
    return np.maximum(shoulder_width(poses), 1.5 * neck_length(poses))


def separation(pose: Floats, other: Floats) -> float:
    """How far apart two heads are, in body sizes."""
    distance = np.linalg.norm(midpoint(pose, EARS) - midpoint(other, EARS))
    return float(distance / max(float(body_size(pose)), float(body_size(other))))
