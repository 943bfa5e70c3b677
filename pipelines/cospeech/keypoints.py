"""What the pose stage sees in one chunk of a video."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cospeech.plan import Span


class Chunk(Span):
    """The frames from ``start_s`` up to, but not at, ``end_s``."""


@dataclass(frozen=True, eq=False)
class Track:
    """One person, for as many frames in a row as the tracker held on to them."""

    id: int  # unique in its chunk
    first_frame: int  # an index into the chunk's ``times_s``
    views: NDArray[np.float32]  # [frames, 2, 33, 4], the poses seen directly and in a mirror
    talk: NDArray[np.float32]  # [frames], how much the mouth moved: 0.4 or more in speech
    crops: NDArray[np.uint8] | None  # [frames, side, side, 3], RGB from the head to the hips

    @property
    def poses(self) -> NDArray[np.float32]:
        """[frames, 33, 4], as in ``cospeech_models.body``: the mean of the two views."""
        return self.views.mean(axis=1)


@dataclass(frozen=True, eq=False)
class Keypoints:
    chunk: Chunk
    times_s: NDArray[np.float64]  # [frames], starting in the overlap before the chunk
    change: NDArray[np.float32]  # [frames], how much the people's looks changed, from 0 to 1
    tracks: tuple[Track, ...]
