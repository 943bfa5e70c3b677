"""A pose for every frame of a shot, from the poses seen in some of them."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from cospeech_models.body import GLIMPSE, VISIBILITY, Floats
from cospeech_models.motion import resample

# MediaPipe's filters, through which the apexes are defined. Without them strokes come 8 ms early.
_VISIBILITY_HZ = 0.44
_STILL_HZ, _HZ_PER_SPEED, _SPEED_HZ = 0.05, 80.0, 1.0


def fill(seen_s: Floats, poses: Floats, times_s: Floats) -> Floats:
    """[seen, landmarks, 4] to [frames, landmarks, 4], level beyond the first and last seen."""
    filled = resample(seen_s, poses, times_s)
    if len(seen_s) > 1:
        # A straight line from the last pose at rest would start every stroke too soon.
        curve = PchipInterpolator(seen_s, poses[..., :2])
        filled[..., :2] = curve(times_s.clip(seen_s[0], seen_s[-1]))
    return _steadied(times_s, filled)


def _steadied(times_s: Floats, poses: Floats) -> Floats:
    """The 1€ filter (Casiez et al., 2012): it smooths a slow landmark, and lets a fast one go."""
    size = max(float(np.median(np.ptp(poses[..., :2], axis=1))), 1e-6)
    steps_s = np.diff(times_s)
    velocities = np.diff(poses[..., :2], axis=0) / (size * steps_s[:, None, None])
    steady, velocity = poses.copy(), np.zeros_like(poses[0, :, :2])
    for before, now, step_s, sudden in zip(steady, steady[1:], steps_s, velocities, strict=False):
        velocity = _low_pass(velocity, sudden, _SPEED_HZ, step_s)
        cutoff_hz = _STILL_HZ + _HZ_PER_SPEED * np.abs(velocity)
        now[:, :2] = _low_pass(before[:, :2], now[:, :2], cutoff_hz, step_s)
        now[:, VISIBILITY] = _low_pass(
            before[:, VISIBILITY], now[:, GLIMPSE], _VISIBILITY_HZ, step_s
        )
    return steady


def _low_pass(before: Floats, now: Floats, cutoff_hz: Floats | float, step_s: float) -> Floats:
    return before + (now - before) / (1 + 1 / (2 * np.pi * step_s * cutoff_hz))
