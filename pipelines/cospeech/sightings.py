"""Keypoints boiled down to the little that is kept for a whole video."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cospeech.keypoints import Track
from cospeech_models.body import Floats, body_size
from cospeech_models.grid import body_labels, grid_labels, middle_x
from cospeech_models.hands import Hands, measure_hands
from cospeech_models.motion import STEP_S, steps
from cospeech_models.skeleton import upper_body
from cospeech_models.talking import clearly_quiet, speaking

_MIN_SIGHTING_S = 0.3  # anything briefer is the detector's fancy
_SETTLING_S = 0.2  # after a cut, a tracker glides from the old pose to the new
_SEAM_STEPS = 5


@dataclass(frozen=True, eq=False)
class Sighting:
    """One track within one shot and one chunk."""

    shot: int
    first_frame: int  # counted through the whole video
    labels: NDArray[np.uint8]  # [frames]
    body_labels: NDArray[np.uint8]  # [frames]
    middle_x: Floats  # [frames]
    joints: NDArray[np.float16]  # [frames, joints, 3]
    crops: NDArray[np.uint8] | None  # [frames, side, side, 3]
    first_step: int
    hands: Hands
    quiet: NDArray[np.bool_]  # [steps], clearly not talking
    first_pose: Floats
    last_pose: Floats
    size: float  # the body's, in frame heights
    speaking: NDArray[np.float16]  # [frames], the evidence that they have the turn

    @property
    def end_frame(self) -> int:
        return self.first_frame + len(self.labels)

    @property
    def prominence(self) -> float:
        """It grows with the sighting's length. Between equal talkers, the larger one has more."""
        return float(np.sqrt(self.size) * (0.05 + self.speaking).sum(dtype=float))

    def part(self, start: int, stop: int, times_s: Floats) -> Self:
        """Some of its frames. ``times_s`` are the whole video's."""
        frames, own_s = slice(start, stop), times_s[self.first_frame : self.end_frame]
        goes_on = stop < len(own_s)
        first_step = steps(own_s[start])
        end = steps(own_s[stop]) - self.first_step if goes_on else None
        kept = slice(first_step - self.first_step, end)
        # The leap from one person's speed to another's is no stroke.
        covered = self.hands.covered[kept].copy()
        covered[:_SEAM_STEPS] |= start > 0
        covered[-_SEAM_STEPS:] |= goes_on
        return replace(
            self,
            first_frame=self.first_frame + start,
            labels=self.labels[frames],
            body_labels=self.body_labels[frames],
            middle_x=self.middle_x[frames],
            joints=self.joints[frames],
            crops=None if self.crops is None else self.crops[frames],
            first_step=first_step,
            hands=Hands(self.hands.speeds[kept], self.hands.discord[kept], covered),
            quiet=self.quiet[kept],
            speaking=self.speaking[frames],
        )


@dataclass(frozen=True, eq=False)
class Reel:
    """A chunk's frames, placed in the whole video."""

    times_s: Floats  # [frames]
    shots: NDArray[np.intp]  # [frames]
    first_frame: int  # the number in the whole video of ``times_s[0]``
    own: range  # the frames that no other chunk answers for
    height_px: int


def sight(track: Track, reel: Reel) -> Iterator[Sighting]:
    """Split a track at the cuts, so that nothing is measured across one."""
    in_track = slice(track.first_frame, track.first_frame + len(track.views))
    times_s, shots, poses = reel.times_s[in_track], reel.shots[in_track], track.poses
    cuts = (1 + np.flatnonzero(np.diff(shots))).tolist()
    for start, stop in pairwise([0, *cuts, len(shots)]):
        first = max(start, reel.own.start - track.first_frame)
        end = min(stop, reel.own.stop - track.first_frame)
        if first >= end or times_s[stop - 1] - times_s[start] < _MIN_SIGHTING_S:
            continue
        settled_s = times_s[start] + (_SETTLING_S if start else 0)
        settled = slice(times_s.searchsorted(settled_s), stop)
        grid = np.arange(steps(times_s[start]), steps(times_s[stop - 1]) + 1)
        first_step = steps(times_s[first])
        kept = slice(first_step - grid[0], steps(times_s[end]) - grid[0] if end < stop else None)
        hands = measure_hands(times_s[settled], track.views[settled], grid * STEP_S, kept)
        own_s, own_grid_s = times_s[first:end], grid[kept] * STEP_S
        quiet = clearly_quiet(track.talk[start:stop], poses[start:stop], reel.height_px)
        hand_speed = np.interp(own_s, own_grid_s, hands.faster().min(axis=1))
        yield Sighting(
            shot=int(shots[start]),
            first_frame=reel.first_frame + track.first_frame + first,
            labels=grid_labels(poses[first:end]),
            body_labels=body_labels(poses[start:stop])[first - start : end - start],
            middle_x=middle_x(poses[first:end]),
            joints=upper_body(poses[start:stop])[first - start : end - start],
            crops=None if track.crops is None else track.crops[first:end],
            first_step=first_step,
            hands=hands,
            quiet=np.interp(own_grid_s, times_s[start:stop], quiet) > 0.5,
            first_pose=poses[first].copy(),
            last_pose=poses[end - 1].copy(),
            size=float(np.median(body_size(poses[first:end]))),
            speaking=speaking(track.talk[first:end], hand_speed).astype(np.float16),
        )
