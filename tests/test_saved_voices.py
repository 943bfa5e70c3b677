"""Whose voice a dub is in: a matched one, a saved one, or a stock one that stands in."""

import json
import shutil
import stat

import numpy as np
import pytest
import soundfile
from clips import RATE_HZ, write_clip
from dubs import run, write_srt
from filming import presenter
from plans import make_line, make_plan
from recordings import long_reading, matched_voice

import cospeech
from cospeech import saved_voices, voice_files
from cospeech.errors import MediaError, VoiceError
from cospeech.language import language
from cospeech.media.probe import probe
from cospeech.media.sound import read_sound
from cospeech.options import Options, find_voice
from cospeech.plan import Plan
from cospeech.speech.choice import choose_voice
from cospeech.voice_files import read_voice


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COSPEECH_VOICES", str(tmp_path / "voices"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "voices"


@pytest.fixture(scope="module")
def voice(data):
    return matched_voice(data)


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """Its sound track is silent."""
    folder = tmp_path_factory.mktemp("talk")
    video = write_clip(folder / "talk.mp4", presenter(2, fps=5), np.zeros(2 * RATE_HZ), fps=5)
    return video, write_srt(folder / "talk.srt", [(0.1, 1.9, "The river runs.")])


def refusal(*arguments):
    done = run(*arguments)
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    return message


def test_a_saved_voice_gives_the_same_sound_by_name_by_file_and_by_plan(talk, data, voice, folder):
    def dub(asked, output, **options):
        return cospeech.dub(*talk, asked, gestures=False, output=output, **options)

    first = dub(long_reading(data), "first.mp4", save_voice="Anna")
    assert first.plan.voices == {long_reading(data).name: voice}
    assert first.plan.notes == ()
    assert f"the voice matched to {long_reading(data).name}" in first.outputs.report.read_text()
    copy = shutil.copy(folder / "anna.voice.json", "hers.voice.json")
    for asked in ("ANNA", copy, first.outputs.plan):
        again = dub(asked, "again.mp4")
        assert "speaker" not in again.plan.models
        assert again.outputs.part("0001").read_bytes() == first.outputs.part("0001").read_bytes()


def test_a_silent_video_gets_the_default_voice_and_says_why(talk, tmp_path):
    done = run("dub", talk[0], "--script", talk[1], "--gestures", "off", "-o", "out.mp4")
    cause = "The video has no speech, so the dub is in the stock voice af_heart."
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert done.stderr.startswith(f"warning: {cause}")
    assert "in the stock voice af_heart" in done.stdout
    assert cause in (tmp_path / "out.html").read_text().partition("</header>")[0]


@pytest.mark.parametrize("kind", ["short", "music"])
def test_a_recording_that_cannot_be_matched_gets_a_stock_voice_and_is_not_saved(
    talk, data, tmp_path, kind
):
    times_s = np.arange(8 * RATE_HZ) / RATE_HZ
    chord = sum(np.sin(2 * np.pi * hz * times_s) for hz in (220, 277, 330)) * (-times_s % 0.5)
    sound = chord / 3 if kind == "music" else read_sound(long_reading(data), RATE_HZ, 0.4, 1.8)
    soundfile.write(path := tmp_path / "me.wav", sound, RATE_HZ)
    scene = probe(talk[0]), (), language("en")
    choice = choose_voice(Options(voice=path), *scene)
    assert choice.matched is choice.voice.matched is None
    assert kind == "music" or choice.voice.name.startswith("am_")
    assert choice.notes[0].message.startswith("me.wav has ")
    with pytest.raises(MediaError, match="no voice to save"):
        choose_voice(Options(voice=path, save_voice="me"), *scene)


def test_voices_are_added_listed_and_removed_and_never_replaced_unasked(voice, folder, tmp_path):
    other = voice.model_copy(update={"heard_s": 77.0})
    (tmp_path / "other.voice.json").write_text(other.model_dump_json())
    path = saved_voices.save("José", voice)
    assert [stat.S_IMODE(one.stat().st_mode) for one in (folder, path)] == [0o700, 0o600]
    with pytest.raises(VoiceError, match="saved already"):
        saved_voices.save("JOSE\u0301", other)
    assert "saved already" in refusal("voices", "add", "josé", "other.voice.json")
    assert read_voice(path) == voice
    assert run("voices", "add", "JOSÉ", "other.voice.json", "--replace").returncode == 0
    assert (list(folder.iterdir()), read_voice(path)) == ([path], other)

    (folder / "Broken.voice.json").write_text("{")
    listing = run("voices")
    assert listing.stdout.splitlines()[-1].split()[:2] == ["josé", "saved"]
    assert "Broken.voice.json is not JSON" in listing.stderr
    assert run("voices", "remove", "broken").returncode == 0
    assert "no saved voice" in refusal("voices", "remove", "broken")
    assert list(folder.iterdir()) == [path]


def test_what_cannot_be_saved_is_refused_before_the_video_is_opened(voice, tmp_path, monkeypatch):
    def refused(cause, **options):
        with pytest.raises(cospeech.CospeechError, match=cause):
            cospeech.dub("absent.mp4", **options)

    saved_voices.save("anna", voice)
    refused("saved already", save_voice="Anna")
    refused("stock voice's name", save_voice="AF_Heart")
    refused("no matched voice to save", voice="af_heart", save_voice="bea")
    refused("Did you mean anna", voice="ana")
    for name in ("", "../up", "a/b", "a.b", "-o", "a b", "a\0", "x" * 51):
        refused("cannot be named", save_voice=name)
    monkeypatch.setenv("COSPEECH_VOICES", str(saved_voices.listed()["anna"]))
    refused("COSPEECH_VOICES", save_voice="bea")


def test_a_name_comes_before_a_file_of_that_name(voice, tmp_path):
    (tmp_path / "anna").touch()
    path = saved_voices.save("anna", voice)
    assert (find_voice("anna"), str(find_voice("./anna"))) == (path, "anna")
    assert (find_voice("Anna", remote=True), find_voice("Bea", remote=True)) == (path, "bea")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_is_the_same_voice(voice, tmp_path, encoding):
    text = json.dumps(voice.model_dump(mode="json"), indent=4, sort_keys=True)
    (path := tmp_path / "me.json").write_text(text, encoding, newline="\r\n")
    assert read_voice(path) == voice


def test_a_bad_file_gets_one_line(voice, tmp_path, monkeypatch):
    monkeypatch.setattr(voice_files, "MAX_BYTES", 10**6)
    fields = voice.model_dump(mode="json")
    earlier = make_plan([make_line(0, 1)], 1).model_dump_json(exclude={"voices", "notes"})
    assert Plan.model_validate_json(earlier).voices == {}
    for text, cause in {
        "": "not JSON",
        voice.model_dump_json()[:-9]: "not JSON",
        "[" * 10_000: "not JSON",
        "[]": "no voice",
        json.dumps(fields | {"format": 99, "new": 1}): "Upgrade cospeech",
        json.dumps(fields | {"pitch_hz": float("nan")}): "pitch_hz",
        json.dumps(fields | {"a\nb": 1}): "damaged",
        earlier: "no matched voice",
        " " * 10**6 + "{}": "over 1 MB",
    }.items():
        (path := tmp_path / "me.voice.json").write_text(text)
        with pytest.raises(VoiceError, match=rf"\A.*me\.voice\.json.*{cause}.*\Z"):
            read_voice(path)
