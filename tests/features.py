"""Gestures made of noise, and their comparison to the last bit."""

import dataclasses

import numpy as np

from cospeech.gestures import Gestures, step_count
from cospeech.plan import Stroke


def made_up(duration_s, fps=25, crop_px=8, seed=0):
    random = np.random.default_rng(seed)
    times_s, steps = np.arange(0, duration_s, 1 / fps), step_count(duration_s)
    frames = len(times_s)
    return Gestures(
        times_s=times_s,
        labels=random.integers(82, size=frames, dtype=np.uint8),
        body_labels=random.integers(82, size=frames, dtype=np.uint8),
        middle_x=random.random(frames, np.float32),
        joints=random.normal(size=(frames, 7, 3)).astype(np.float16),
        strokes=tuple(
            Stroke(start_s=t, apex_s=t, end_s=t + 1, hand="left", size=random.random(), salience=1)
            for t in np.arange(0, duration_s, 2.5)
        ),
        speed=random.random(steps, np.float32),
        person=random.random(steps) > 0.1,
        hands=random.random(steps) > 0.5,
        quiet=np.arange(steps) % 7 == 0,
        crops=random.integers(256, size=(frames, crop_px, crop_px, 3), dtype=np.uint8)
        if crop_px
        else None,
    )


def assert_same(found, written):
    for field in dataclasses.fields(Gestures):
        one, other = getattr(found, field.name), getattr(written, field.name)
        if isinstance(other, np.ndarray):
            np.testing.assert_array_equal(one, other, field.name, strict=True)
        else:
            assert one == other, field.name
