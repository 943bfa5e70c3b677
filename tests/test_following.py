from dataclasses import replace

import numpy as np
import pytest
from features import assert_same, made_up
from filming import film, gestures_of, presenter, side_by_side

from cospeech.features.rows import from_rows, to_rows
from cospeech.lines import ScriptLine
from cospeech.media.probe import probe
from cospeech.plan import Span, Voice
from cospeech.speech.following import hands_in, is_voice_over
from cospeech_models.slots import Slot

SIZE = (360, 360)


def nodding(frames):
    return [(t, np.roll(rgb, round(4 * np.sin(9 * t)), axis=0)) for t, rgb in frames]


def test_people_who_take_turns_in_a_shot_are_followed_in_turn(tmp_path):
    def person(apexes_s, talks_first):
        one, other = (presenter(5, apexes_s, size=SIZE, talking=x) for x in (True, False))
        return one[:62] + other[62:] if talks_first else other[:62] + one[62:]

    frames = side_by_side(person([0.8, 4.4], True), person([1.6, 3.6], False))
    gestures = gestures_of(film(tmp_path, frames), 3.2)
    assert [stroke.apex_s for stroke in gestures.strokes] == pytest.approx([0.8, 3.6], abs=0.05)
    assert gestures.middle_x[25] < 1 < gestures.middle_x[100]
    assert gestures.person[:490].all()


def notes(gestures, spoken_over):
    cue, voice = Span(start_s=0, end_s=2.4), Voice(name="af_heart")
    line = ScriptLine("0001", (), (), None, voice, cue, Slot(0, 2.4, 1, 0), spoken_over=spoken_over)
    hands, found = hands_in(line, gestures, 2.5)
    assert bool(hands.apexes_s) != bool(found)
    return [note.kind for note in found]


def test_speech_over_a_nodding_listener_is_a_voice_over_but_a_silent_video_is_not(tmp_path):
    frames = nodding(presenter(2.5, [1.2], size=SIZE, talking=False))
    gestures = gestures_of(film(tmp_path, frames))
    assert notes(gestures, spoken_over=0.9) == ["voice_over"]
    assert notes(gestures, spoken_over=0) == []


@pytest.mark.parametrize(("size", "talking"), [(SIZE, True), ((200, 200), False)])
def test_a_talker_and_anyone_too_small_to_judge_keep_their_strokes(tmp_path, size, talking):
    gestures = gestures_of(film(tmp_path, presenter(2.5, [1.2], size=size, talking=talking)))
    assert notes(gestures, spoken_over=1) == []


def test_a_bearded_lecturer_is_no_voice_over(data):
    gestures = gestures_of(probe(data / "video" / "g2s_clip7_lecturer_desk.mp4"))
    assert not any(is_voice_over(gestures, at_s, at_s + 2, 1) for at_s in range(6))


def test_rows_stored_without_quiet_open_with_nobody_quiet():
    gestures = made_up(12)
    older = from_rows(to_rows(replace(gestures, quiet=None)))
    assert_same(older, replace(gestures, quiet=np.zeros_like(gestures.quiet)))
