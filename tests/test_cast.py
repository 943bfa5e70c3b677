from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from filming import film, presenter

from cospeech.errors import MediaError, OptionError
from cospeech.hearing import RATE_HZ
from cospeech.hearing.speech import find_speech
from cospeech.language import language
from cospeech.media.sound import read_sound
from cospeech.options import Options
from cospeech.script import Cue, Script, read_script, to_sentences
from cospeech.speech.attribution import with_speakers
from cospeech.speech.cast import cast

CLIPS = ("pats_chem4", "pats_oliver6", "pats_chem1", "pats_oliver8")
CLIP_S = 6


@pytest.fixture(scope="module")
def silent(tmp_path_factory):
    return replace(film(tmp_path_factory.mktemp("silent"), presenter(0.2)), duration_s=60)


@pytest.fixture(scope="module")
def debate(data, silent, tmp_path_factory):
    """Two men speak in turn, and each comes back in another recording."""
    clips = (data / "video" / "cropped" / f"{name}.mp4" for name in CLIPS)
    sound = np.concatenate([read_sound(clip, RATE_HZ, 0, CLIP_S) for clip in clips])
    soundfile.write(path := tmp_path_factory.mktemp("debate") / "debate.wav", sound, RATE_HZ)
    return replace(silent, path=path, duration_s=4 * CLIP_S, has_audio=True), find_speech(path)


def script_of(tags, starts_s=(0, 6, 12, 18), length_s=CLIP_S):
    pairs = zip(tags, starts_s, strict=True)
    return Script(tuple(Cue("So it goes.", at_s, at_s + length_s, tag) for tag, at_s in pairs))


def speakers(scene, script, **options):
    lines = with_speakers(Options(**options), *scene, script, script.cues)
    return [cue.speaker for cue in lines]


def cast_text(media, folder, text, lang="en", **options):
    (folder / "script.txt").write_text(text)
    script = read_script(folder / "script.txt")
    sentences = to_sentences(script, (), media.duration_s)
    return cast(Options(**options), media, (), script, sentences, language(lang))


def test_people_are_numbered_as_they_appear_and_known_again(debate):
    assert speakers(debate, script_of([None] * 4)) == ["Speaker 1", "Speaker 2"] * 2


@pytest.mark.parametrize("first_s", [0, 6])
def test_one_person_in_two_recordings_is_split_only_on_request(debate, first_s):
    script = script_of([None] * 4, first_s + np.array([0, 3, 12, 15]), 3)
    assert speakers(debate, script) == [None] * 4
    assert len(set(speakers(debate, script, speakers=2))) == 2


def test_untagged_lines_go_by_ear_to_a_tag_or_to_someone_new(debate):
    assert speakers(debate, script_of(["Al", "Jo", None, None])) == ["Al", "Jo"] * 2
    assert speakers(debate, script_of([None, "SPEAKER_1", None, None]))[2:] == [
        "Speaker 2",
        "SPEAKER_1",
    ]


def test_a_transcribed_sentence_ends_where_the_voice_changes(debate):
    cue = Cue(" ".join(["word"] * 24), 0, 12, None, tuple(np.arange(24) / 2))
    first, second = with_speakers(Options(), *debate, Script((cue,)), [cue])
    assert (first.speaker, second.speaker) == ("Speaker 1", "Speaker 2")
    assert second.start_s == pytest.approx(CLIP_S, abs=0.5)


def test_each_speaker_is_matched_to_their_own_speech_if_there_is_enough(debate):
    script = script_of(["Al", "Jo", "Al"], (0, 6, 12))
    cues = (*script.cues, Cue("Yes.", 18, 19.5, "Ed"))
    choices = cast(Options(), *debate, script, cues, language("en")).choices
    assert list(choices) == ["Al", "Jo", "Ed"]
    al, jo, ed = choices.values()
    assert al.voice.title == "the voice matched to Al in debate.wav"
    assert jo.matched.heard_s <= CLIP_S < al.matched.heard_s
    assert np.dot(al.matched.embedding, jo.matched.embedding) < 0.75
    assert ed.matched is None and ed.notes[0].message.startswith("Ed has only ")


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_tags_on_a_silent_video_get_distinct_stock_voices(silent, tmp_path, lang):
    text = "DR. LEE: One two.\n\nBO: Three.\n\nDR LEE: Four.\n\nCY: Five."
    people = cast_text(silent, tmp_path, text, lang)
    assert [cue.speaker for cue in people.sentences] == ["DR. LEE", "BO", "DR. LEE", "CY"]
    voices = [choice.voice for choice in people.choices.values()]
    assert voices[0].name == language(lang).default_voice and len(set(voices)) == 3
    assert all(choice.notes[0].kind == "stock_voice" for choice in people.choices.values())


@pytest.mark.parametrize("options", [{"voice": "am_adam"}, {"speakers": 1}])
def test_one_voice_can_speak_for_everyone_and_the_tags_stay(silent, tmp_path, options):
    choices = cast_text(silent, tmp_path, "AL: One two three.\n\nBO: Four.", **options).choices
    assert list(choices) == ["AL", "BO"] and choices["AL"] == choices["BO"]


def test_without_sound_a_turn_goes_back_to_the_speaker_before(silent, tmp_path):
    text = "AL: One.\n\nBO: Two.\n\n>> Three. Four.\n\n>> Five."
    lines = cast_text(silent, tmp_path, text).sentences
    assert [cue.speaker for cue in lines] == ["AL", "BO", "AL", "AL", "BO"]


def test_without_sound_dashes_alone_make_speakers_only_on_request(silent, tmp_path):
    text = "- Ready?\n\n- Yes.\n\n- Go."
    assert list(cast_text(silent, tmp_path, text).choices) == [None]
    lines = cast_text(silent, tmp_path, text, speakers=2).sentences
    assert all(one.speaker != other.speaker for one, other in pairwise(lines))


def test_what_cannot_be_cast_is_refused(silent, tmp_path):
    text = "AL: One.\n\nBO: Two.\n\nCY: Three."
    with pytest.raises(OptionError, match="names 3 speakers"):
        cast_text(silent, tmp_path, text, speakers=2)
    with pytest.raises(MediaError, match="no voice to save"):
        cast_text(silent, tmp_path, text, save_voice="me")
