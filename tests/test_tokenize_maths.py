"""Tokenize on made-up keypoints, where the truth is exact."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from filming import chunks_at
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr

from cospeech.gestures import step_count
from cospeech.keypoints import Keypoints, Track
from cospeech.stages.pose import OVERLAP_S, cut_chunks
from cospeech.stages.tokenize import tokenize
from cospeech_models.body import EARS, LANDMARKS, SHOULDERS, WRISTS
from cospeech_models.shots import find_cuts

FPS = 25
seeds = st.integers(0, 2**32 - 1)


def body(times_s, apexes_s):
    """Views of someone 0.25 wide, whose left wrist goes 0.2 up and down in turn."""
    pose = np.tile([0.8, 0.5, 1, 1], (LANDMARKS, 1))
    pose[EARS, 1], pose[SHOULDERS, 0] = 0.35, (0.925, 0.675)
    views = np.tile(pose, (len(times_s), 2, 1, 1))
    for index, apex_s in enumerate(apexes_s):
        views[:, :, WRISTS[0], 1] += 0.2 * (-1) ** index * ndtr((times_s[:, None] - apex_s) / 0.08)
    return views


def tokenized(views, *seams_s, change=None):
    times_s = np.arange(len(views)) / FPS
    change = np.zeros(len(views)) if change is None else change
    media = SimpleNamespace(height=720, duration_s=len(views) / FPS)
    keypoints = []
    for chunk in chunks_at(media, *seams_s):
        part = (times_s >= chunk.start_s - OVERLAP_S) & (times_s < chunk.end_s)
        track = Track(0, 0, views[part], np.zeros(part.sum()), None)
        keypoints.append(Keypoints(chunk, times_s[part], change[part], (track,)))
    return tokenize(media, keypoints)


@given(st.lists(st.floats(0.7, 3), min_size=2, max_size=6), st.floats(0.3, 3), st.floats(0.1, 0.9))
def test_strokes_are_found_at_any_scale_wherever_the_seam_falls(gaps_s, scale, seam):
    *apexes_s, duration_s = np.cumsum(gaps_s)
    views = body(np.arange(0, duration_s, 1 / FPS), apexes_s) * (scale, scale, 1, 1)
    strokes = tokenized(views, max(0.5, seam * duration_s)).strokes
    assert [stroke.apex_s for stroke in strokes] == pytest.approx(apexes_s, abs=0.02)
    assert all(one.hand == "left" and 0.7 < one.size < 0.81 for one in strokes)


@given(st.integers(0, 1), st.integers(50, 90), st.integers(1, 8), st.floats(0.05, 0.5))
def test_a_glitch_in_one_view_is_no_stroke(view, first, length, jump):
    views = body(np.arange(100) / FPS, [1.0])
    views[first : first + length, view, WRISTS[1], 0] += jump
    assert [stroke.apex_s for stroke in tokenized(views).strokes] == [1.0]


@given(st.integers(40, 90), st.floats(-0.5, 0.5), st.floats(0.8, 3.5))
def test_nothing_is_measured_across_a_cut(cut, jump, seam_s):
    views, change = body(np.arange(100) / FPS, [0.7]), np.full(100, 0.004)
    views[cut:, :, WRISTS, 0] += jump
    change[cut] = 0.1
    assert [stroke.apex_s for stroke in tokenized(views, seam_s, change=change).strokes] == [0.7]


@settings(max_examples=50)
@given(seeds, st.integers(1, 120))
def test_any_keypoints_give_well_formed_gestures(seed, frames):
    rng = np.random.default_rng(seed)
    views = rng.random((frames, 1, LANDMARKS, 4)) + rng.normal(0, 0.01, (frames, 2, LANDMARKS, 4))
    gestures = tokenized(views, frames / FPS / 2, change=rng.random(frames) ** 8)
    assert len(gestures.labels) == len(gestures.times_s) == frames
    assert len(gestures.speed) == step_count(frames / FPS)
    assert np.isfinite(gestures.speed).all() and not gestures.speed[~gestures.hands].any()
    assert not gestures.hands[~gestures.person].any()
    for stroke in gestures.strokes:
        assert 0 <= stroke.start_s <= stroke.apex_s <= stroke.end_s <= frames / FPS
        assert 0 <= stroke.salience <= 1


def test_a_chunk_may_have_no_frames():
    media = SimpleNamespace(height=720, duration_s=2.0)
    gestures = tokenize(media, [Keypoints(chunks_at(media)[0], np.zeros(0), np.zeros(0), ())])
    assert len(gestures.labels) == 0 and not gestures.person.any()


def test_repeated_frames_are_not_cuts():
    change = np.tile([0.05, 0, 0], 20)
    change[30] = 0.3
    assert find_cuts(change).tolist() == [30]


def test_a_cut_shows_among_restless_frames_but_a_dropped_frame_does_not():
    change = np.full(40, 0.03)
    change[[10, 30]] = 0.06, 0.08
    assert find_cuts(change).tolist() == [30]


def test_half_an_hour_keeps_far_less_than_its_keypoints():
    media = SimpleNamespace(height=720, duration_s=1800.0)

    def keypoints():
        for chunk in cut_chunks(media):
            times_s = np.arange(max(0, chunk.start_s - OVERLAP_S) * FPS, chunk.end_s * FPS) / FPS
            views = body(times_s, chunk.start_s + np.array([5, 10]))
            still = np.zeros(len(times_s))
            yield Keypoints(chunk, times_s, still, (Track(0, 0, views, still, None),))

    tracemalloc.start()
    strokes = tokenize(media, keypoints()).strokes
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(strokes) == 150
    assert peak_bytes < 20e6  # the keypoints come to 100 MB
