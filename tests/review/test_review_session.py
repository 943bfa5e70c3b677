"""A review's drafts, its sound and its unexported edits, on the real models."""

import io
import json
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile
from clips import onsets_s
from reviews import TONE_S

from cospeech.editing import Editor
from cospeech.errors import OutputError, PlanError
from cospeech.media.sound import TRACK_RATE_HZ, read_sound
from cospeech.review import sound
from cospeech.review.journal import Journal
from cospeech.review.session import Session


@contextmanager
def session_of(plan):
    with Editor.open(plan) as editor:
        yield Session(editor, Journal(plan))


def joined(piece_at, start_s=0.0):
    """Two pieces, laid over each other as the page lays them. Float32 [samples], mono."""
    step, whole = sound.PIECE_S * TRACK_RATE_HZ, np.zeros(9 * TRACK_RATE_HZ)
    for index in range(2):
        wav = sound.to_wav(piece_at(start_s + index * sound.PIECE_S))
        piece = soundfile.read(io.BytesIO(wav), always_2d=True)[0].mean(axis=1)
        whole[index * step :][: len(piece)] += piece
    return whole[: 2 * step]


def heard(session):
    return joined(lambda at_s: sound.dub_piece(session.editor.outputs.video, session.state, at_s))


def error_db(samples, wanted):
    size = min(len(samples), len(wanted))
    error = np.square(samples[:size] - wanted[:size]).sum() + 1e-12
    return 10 * np.log10(error / np.square(wanted).sum())


def test_the_original_is_heard_at_its_own_time_from_any_start(dubbed):
    video = dubbed.with_name("talk.avi")
    samples = joined(lambda at_s: sound.original_piece(video, at_s), 0.937)  # a seam in the tone
    assert [0.937 + time_s for time_s in onsets_s(samples)] == pytest.approx([TONE_S[0]], abs=0.05)
    assert error_db(samples, read_sound(video, TRACK_RATE_HZ, 0.937)) < -30
    assert not sound.original_piece(video, 100).any()


def test_an_edit_sounds_as_its_export_will_and_undo_brings_the_old_line_back(plan):
    with session_of(plan) as session:
        video = session.editor.outputs.video
        before = read_sound(video, TRACK_RATE_HZ)
        assert error_db(heard(session), before) < -30
        session.revise({"0002": {"text": "Go.", "slot": {"start_s": 3.7, "end_s": 4.5}}})
        preview = heard(session)
        assert np.abs(preview[round(2.3 * TRACK_RATE_HZ) : round(3.6 * TRACK_RATE_HZ)]).max() < 1e-3
        session.export()
        assert not Journal(plan).path.exists() and not session.state.fresh
        after = read_sound(video, TRACK_RATE_HZ)
        spoken = slice(round(4.5 * TRACK_RATE_HZ))
        assert error_db(preview[spoken], after[spoken]) < -20 < error_db(before, after)
        session.undo()
        assert error_db(heard(session)[spoken], before[spoken]) < -20
        assert Journal(plan).read().lines["0002"]["text"] == "Hills stand behind."
        session.redo()
        assert not Journal(plan).path.exists()


def test_every_kind_of_edit_is_offered_again_and_sounds_the_same(plan):
    with session_of(plan) as session:
        apex_s = session.state.draft.plan.strokes[0].apex_s
        session.revise({"0001": {"text": "Look, the river.", "voice": "am_adam", "speed": 1.1}})
        session.revise(
            {"0001": {"pins": {2: apex_s, 0: None}, "pronunciations": {"look": "luke"}}},
            [{"term": "river", "say": "rivver"}],
        )
        left, sounded = session.state.draft.plan, heard(session)
    with session_of(plan) as session:
        with pytest.raises(PlanError, match="Restore or discard them first"):
            session.revise({"0002": {"speed": 1.2}})
        session.export()  # which must not drop the offer
        assert Journal(plan).path.exists()
        session.restore()
        assert session.state.draft.plan == left
        assert error_db(heard(session), sounded) < -30
        session.undo()
        assert not Journal(plan).path.exists()


def test_a_line_deleted_from_the_file_is_silent_before_any_export(plan):
    edited = json.loads(plan.read_bytes())
    del edited["lines"][0]
    plan.write_text(json.dumps(edited))
    with session_of(plan) as session:
        assert [line.id for line in session.state.outdated] == ["0001"]
        assert np.abs(heard(session)[: 2 * TRACK_RATE_HZ]).max() < 1e-3


def test_damaged_edits_and_a_missing_dub_are_named(plan):
    Journal(plan).path.write_text('{"format": 1, "li')
    with pytest.raises(OutputError, match=r"out\.edits\.json cannot be read"), session_of(plan):
        pass
    plan.with_name("out.mp4").unlink()
    with pytest.raises(OutputError, match=r"out\.mp4 is missing.*render"), session_of(plan):
        pass
