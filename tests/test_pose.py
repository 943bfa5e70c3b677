import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from filming import chunks_at, film, framed, presenter, side_by_side
from hypothesis import given
from hypothesis import strategies as st

from cospeech.blazepose import BlazePose
from cospeech.errors import ModelError
from cospeech.evaluation.tracker import Tracker
from cospeech.graphics import require_libraries
from cospeech.stages.pose import CHUNK_S, OVERLAP_S, cut_chunks, pose
from cospeech_models.body import NOSE


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    return film(tmp_path_factory.mktemp("talk"), presenter(2, [0.7]))


@given(duration_s=st.floats(0.01, 8 * 3600))
def test_chunks_tile_the_video_with_no_stub_at_the_end(talk, duration_s):
    chunks = cut_chunks(replace(talk, duration_s=duration_s))
    assert (chunks[0].start_s, chunks[-1].end_s) == (0, duration_s)
    assert all(one.end_s == other.start_s for one, other in pairwise(chunks))
    assert all(min(duration_s, CHUNK_S * 0.7) <= one.duration_s <= CHUNK_S * 1.5 for one in chunks)


def test_chunks_give_the_same_in_any_order_side_by_side_and_through_pickle(talk):
    chunks = chunks_at(talk, 1.4)
    in_order = [pose(talk, chunk) for chunk in chunks]
    with ThreadPoolExecutor(2) as pool:
        backwards = list(pool.map(lambda chunk: pose(talk, chunk), chunks[::-1]))
    assert in_order[1].times_s[0] == pytest.approx(1.4 - OVERLAP_S)
    for one, other in zip(in_order, pickle.loads(pickle.dumps(backwards))[::-1], strict=True):
        assert np.array_equal(one.times_s, other.times_s)
        assert np.array_equal(one.tracks[0].views, other.tracks[0].views)


def test_the_mirrored_tracker_sees_the_same_body(talk):
    (track,) = pose(talk, cut_chunks(talk)[0]).tracks
    gaps = np.abs(track.views[:, 0, :17, :2] - track.views[:, 1, :17, :2])
    assert 0 < np.median(gaps, axis=0).max() < 0.04
    assert track.crops is None


def test_each_person_has_a_track_and_crops_of_their_own(tmp_path):
    one = presenter(0.6, size=(270, 270))
    media = film(tmp_path, side_by_side(one, one))
    tracks = pose(media, cut_chunks(media)[0], crop_px=32).tracks
    assert [track.id for track in tracks] == [0, 1]
    noses_x = sorted(float(track.poses[:, NOSE, 0].mean()) for track in tracks)
    assert noses_x == pytest.approx([0.5, 1.5], abs=0.03)
    for track in tracks:
        assert track.crops.shape == (15, 32, 32, 3)
        red, _, blue = track.crops[:, 16, 14].mean(axis=0)
        assert blue > 2 * red  # the shirt


@pytest.fixture
def looks(monkeypatch):
    """Grows by one for each run of the landmark network."""
    calls, look = [], BlazePose.look
    monkeypatch.setattr(BlazePose, "look", lambda *given: calls.append(1) or look(*given))
    return calls


def test_moving_hands_are_looked_at_closely_and_still_ones_seldom(tmp_path, talk, looks):
    moving = pose(talk, cut_chunks(talk)[0])
    moving_looks = len(looks)
    media = film(tmp_path, presenter(2))
    still = pose(media, cut_chunks(media)[0])
    still_looks = len(looks) - moving_looks
    assert still_looks <= 12 < still_looks + 5 <= moving_looks <= 35
    assert len(moving.tracks[0].views) == len(still.tracks[0].views) == len(still.times_s) == 50


def test_no_pose_is_drawn_out_across_a_cut(tmp_path):
    media = film(tmp_path, [(t, framed(rgb, 0.1 * (t > 0.7))) for t, rgb in presenter(1.2)])
    (track,) = pose(media, cut_chunks(media)[0]).tracks
    noses_x = track.poses[:, NOSE, 0] - track.poses[0, NOSE, 0]
    assert noses_x == pytest.approx([0] * 18 + [0.1] * 12, abs=0.015)


@pytest.mark.parametrize("size", [(480, 270), (270, 400)])
def test_the_networks_are_read_as_mediapipe_reads_them(size):
    ((time_s, rgb),) = presenter(0.04, size=size)
    with closing(Tracker()) as tracker:
        theirs = tracker.track(time_s, rgb)
    network = BlazePose()
    ours = network.look(rgb, network.find(rgb)).pose
    assert ours[:17, :2] == pytest.approx(theirs[:17, :2], abs=0.005)
    assert ours[:17, 2] == pytest.approx(theirs[:17, 2], abs=0.05)


def test_the_runtimes_say_nothing_and_pose_needs_no_mediapipe(talk):
    program = """
import sys
from pathlib import Path
from cospeech.demo.presenter import presenter_frames
from cospeech.evaluation.tracker import Tracker
from cospeech.media.probe import probe
from cospeech.stages.pose import cut_chunks, pose
media = probe(Path(sys.argv[1]))
assert pose(media, cut_chunks(media)[0]).tracks and "mediapipe" not in sys.modules
tracker = Tracker()
print("progress", file=sys.stderr)
assert all(tracker.track(*frame) is not None for frame in presenter_frames(0.2, []))
tracker.close()
"""
    command = [sys.executable, "-c", program, talk.path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "progress\n")


if sys.platform == "linux":

    def test_a_missing_system_library_is_named_with_its_remedy():
        with pytest.raises(ModelError, match=r"^[^\n]*libAbsent\.so\.1.*apt-get install libegl1"):
            require_libraries("libAbsent.so.1")
