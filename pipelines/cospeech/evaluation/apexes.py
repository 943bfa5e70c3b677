"""The apexes that a dub is measured against: wrist-speed peaks that three trackers agree on."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cospeech.evaluation.tracker import Tracker
from cospeech.gestures import step_count
from cospeech.media.frames import frames
from cospeech.media.probe import Media
from cospeech_models import motion
from cospeech_models.body import LANDMARKS, WRISTS, Floats, shoulder_width
from cospeech_models.motion import AGREEMENT_S, within

_SMALL_SCALE = 0.6


@dataclass(frozen=True, eq=False)
class Reference:
    apexes_s: tuple[float, ...]
    speed: NDArray[np.float32]  # every SPEED_STEP_S from 0, in the plain video; 0 where unseen


def reference_motion(media: Media, apexes_s: tuple[float, ...] | None = None) -> Reference:
    """Track every frame of the video as it is, mirrored and shrunk, with nothing cleaned up.

    If the apexes are known already, only the speed is needed, which takes the first view alone.
    """
    views = 3 if apexes_s is None else 1
    times_s, poses = _track(media, views)
    grid_s = np.arange(step_count(media.duration_s)) * motion.STEP_S
    speeds = [_faster_wrist(times_s, poses[:, view], grid_s) for view in range(views)]
    if apexes_s is not None:
        return Reference(apexes_s, speeds[0].astype(np.float32))
    plain, mirrored, small = (
        motion.speed_peaks(speed, motion.apex_threshold(speed)) * motion.STEP_S for speed in speeds
    )
    agreed = within(plain, mirrored, AGREEMENT_S) & within(plain, small, AGREEMENT_S)
    return Reference(tuple(plain[agreed].round(2).tolist()), speeds[0].astype(np.float32))


def _track(media: Media, views: int) -> tuple[Floats, Floats]:
    """Times [frames], and poses [frames, views, landmarks, 3]: NaN where nobody is found."""
    nobody = np.full((LANDMARKS, 3), np.nan, np.float32)
    times_s, poses = [], []
    with ExitStack() as stack:
        trackers = [stack.enter_context(closing(Tracker())) for _ in range(views)]
        for time_s, rgb in frames(media, 0, math.inf):
            shown = zip(trackers, _views(rgb), strict=False)
            found = (tracker.track(time_s, view) for tracker, view in shown)
            times_s.append(time_s)
            poses.append(np.stack([nobody if pose is None else pose for pose in found]))
    return np.array(times_s), np.array(poses).reshape(-1, views, LANDMARKS, 3)


def _views(rgb: NDArray[np.uint8]) -> Iterator[NDArray[np.uint8]]:
    yield rgb
    yield np.asarray(Image.fromarray(rgb).transpose(Image.Transpose.FLIP_LEFT_RIGHT))
    height, width = (round(side * _SMALL_SCALE) for side in rgb.shape[:2])
    yield np.asarray(Image.fromarray(rgb).resize((width, height), Image.Resampling.BILINEAR))


def _faster_wrist(times_s: Floats, poses: Floats, grid_s: Floats) -> Floats:
    found = ~np.isnan(poses[:, 0, 0])
    if not found.any():
        return np.zeros(len(grid_s))
    wrists = motion.resample(times_s[found], poses[:, WRISTS, :2][found], grid_s)
    speeds = np.linalg.norm(motion.rate(wrists), axis=-1) / np.median(shoulder_width(poses[found]))
    return np.max(speeds * motion.wrists_seen(times_s, poses, grid_s), axis=1)
