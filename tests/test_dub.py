"""Whole dubs, on the real models, measured from the finished sound."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import av
import numpy as np
import pyloudnorm
import pytest
from awkward import OPEN_GOP
from clips import RATE_HZ, write_clip
from dubs import check, kinds, offsets_s, word_errors, write_srt
from filming import presenter, side_by_side

import cospeech
from cospeech import demo, gesture_lm, prosody_model
from cospeech.media.probe import probe
from cospeech.media.sound import read_sound
from cospeech.options import Options
from cospeech.stages import pose as pose_stage
from cospeech.stages.ingest import ingest
from cospeech.stages.score import score
from cospeech.stages.speak import speak
from cospeech.stages.style import style
from cospeech.stages.tokenize import tokenize

APEXES_S = (1.0, 2.2)
TEXT = "The yellow river runs beyond the hills today."


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    return demo.write_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def dubbed(talk):
    return cospeech.dub(talk[0], script=talk[1])


@pytest.fixture(scope="module")
def short():
    return presenter(3.6, APEXES_S)


def dub_text(video, folder, text=TEXT, **options):
    script = write_srt(folder / "words.srt", [(0.1, probe(video).duration_s - 0.1, text)])
    return cospeech.dub(video, script=script, output=folder / "out.mp4", **options)


def test_the_demo_follows_the_hands_and_says_its_script(talk, dubbed):
    sound = check(dubbed)
    assert dubbed.outputs.video == talk[0].with_name("talk.dub.mp4")
    assert dubbed.plan.video.path == "talk.mp4"
    assert dubbed.plan.models["prosody"] == prosody_model.load(None).version
    assert (offsets_s(sound, demo.APEXES_S) <= 0.1).sum() >= 7
    assert word_errors(sound, " ".join(text for *_, text in demo.LINES)) <= 1
    assert all(0.79 <= line.prosody.rate <= 1.26 for line in dubbed.plan.lines)
    accented = {w.text for line in dubbed.plan.lines for w in line.words if w.apex_s is not None}
    assert not accented & {"my", "and", "to", "the", "I", "on", "a", "that", "When"}


def test_a_silent_video_gets_one_track_in_the_default_voice_at_minus_16_lufs(dubbed):
    assert {line.voice.name for line in dubbed.plan.lines} == {"af_heart"}
    with av.open(dubbed.outputs.video) as container:
        assert len(container.streams.audio) == 1
    sound = read_sound(dubbed.outputs.video, 48_000)
    assert pyloudnorm.Meter(48_000).integrated_loudness(sound) == pytest.approx(-16, abs=1)


def test_with_gestures_off_the_reading_is_neutral(talk, tmp_path):
    done = cospeech.dub(*talk, "AM_Michael", gestures="off", output=tmp_path / "off.mp4")
    assert (offsets_s(check(done), demo.APEXES_S) <= 0.1).sum() <= 5
    for line in done.plan.lines:
        assert (line.voice.name, line.notes) == ("am_michael", ())
        assert line.prosody.rate == pytest.approx(1, abs=0.02)
        assert line.start_s == pytest.approx(line.slot.start_s, abs=0.03)
        assert all(word.apex_s is None for word in line.words)


def style_and_speak(line, gestures, duration_s):
    return speak(line, gestures, duration_s, style(line, gestures, prosody_model.load(None)))


def test_pieces_run_backwards_in_other_processes_give_the_same_plan(talk, tmp_path, monkeypatch):
    monkeypatch.setattr(pose_stage, "CHUNK_S", 5.0)
    plan = cospeech.dub(*talk, output=tmp_path / "out.mp4").plan
    media = probe(talk[0])
    chunks, lines = pose_stage.cut_chunks(media), ingest(media, Options(talk[1])).lines
    assert len(chunks) == len(lines) == 3
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        keypoints = list(pool.map(partial(pose_stage.pose, media), chunks[::-1]))
        gestures = score(tokenize(media, keypoints[::-1]), gesture_lm.load())
        stage = partial(style_and_speak, gestures=gestures, duration_s=media.duration_s)
        spoken = list(pool.map(stage, lines[::-1]))
    assert gestures.strokes == plan.strokes
    assert tuple(one.line for one in spoken[::-1]) == plan.lines


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("variable.mp4", {"keep": (0, 1, 2, 4, 5, 7)}),
        ("phone.MOV", {"rotation": 90, "portrait": True}),
        ("below_zero.mkv", {"start_s": -0.4}),
        ("far_above_zero.ts", {"start_s": 40_000, "codec_options": OPEN_GOP}),
        ('it\'s "100%d" 講演.webm', {}),
    ],
)
def test_awkward_videos_get_the_same_dub(short, tmp_path, name, options):
    options = dict(options)
    keep, portrait = options.pop("keep", range(8)), options.pop("portrait", False)
    frames = presenter(3.6, APEXES_S, size=(360, 480)) if portrait else short
    frames = [frame for i, frame in enumerate(frames) if i % 8 in keep]
    video = write_clip(tmp_path / name, frames, np.zeros(round(3.6 * RATE_HZ)), **options)
    done = dub_text(video, tmp_path)
    assert [stroke.apex_s for stroke in done.plan.strokes] == pytest.approx(APEXES_S, abs=0.06)
    assert list(offsets_s(check(done), APEXES_S) <= 0.11) == [True, True]


def test_it_follows_the_speaker_and_not_the_listener(short, tmp_path):
    listener = presenter(3.6, [1.6], talking=False)
    done = dub_text(write_clip(tmp_path / "two.mp4", side_by_side(listener, short)), tmp_path)
    followed_s = [word.apex_s for word in done.plan.lines[0].words if word.apex_s]
    assert followed_s == pytest.approx(APEXES_S, abs=0.06)


def test_with_nobody_in_view_the_line_is_neutral_and_the_report_says_so(short, tmp_path):
    video = write_clip(tmp_path / "wall.mp4", [(t, np.full_like(rgb, 90)) for t, rgb in short])
    done = dub_text(video, tmp_path)
    assert word_errors(check(done), TEXT) == 0
    assert kinds(done.plan.lines[0]) == {"no_person"}
    assert "No person is in view" in done.outputs.report.read_text()


def test_with_no_hands_in_view_the_line_is_neutral(tmp_path):
    frames = [(t, rgb[:260, 300:660]) for t, rgb in presenter(3.6, size=(960, 540))]
    (line,) = dub_text(write_clip(tmp_path / "face.mp4", frames), tmp_path).plan.lines
    assert kinds(line) == {"no_hands"}
    assert line.prosody.rate == pytest.approx(1, abs=0.02)


def test_a_tangled_script_loses_no_word(talk, tmp_path):
    cues = [
        (6.0, 7.0, "This sentence is about three times too long for the time that it has."),
        (0.2, 2.5, "It cost $43,000."),
        (2.0, 4.0, "[applause] <i>Nobody minded.</i>"),
        (5.0, 5.0, "Why?"),
        (7.0, 10.0, "Then we went home."),
        (15.0, 17.0, "The video is already over."),
    ]
    script = write_srt(tmp_path / "words.srt", cues, encoding="utf-16", newline="\r\n")
    done = cospeech.dub(talk[0], script, output=tmp_path / "out.mp4")
    texts = ["It cost $43,000.", "Nobody minded.", "Why?", cues[0][2], cues[4][2], cues[5][2]]
    assert [line.text for line in done.plan.lines] == texts
    assert word_errors(check(done), " ".join(texts)) <= 3  # of 29, half of them rushed
    assert [kinds(line) for line in done.plan.lines[3:]] == [{"too_long"}, {"late"}, {"past_end"}]
    assert "syllables" in done.outputs.report.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "and then the long road went on past farms and fields and quiet towns " * 9,
        "We counted 777,777,777 and 888,888,888 and 999,999,999 and 666,666,666 and 555,555,555.",
    ],
    ids=["600 characters", "long to say"],
)
def test_a_huge_line_is_spoken_whole(short, tmp_path, text):
    done = dub_text(write_clip(tmp_path / "talk.mp4", short), tmp_path, text)
    check(done)
    assert len(done.plan.lines) > 1
    assert " ".join(line.text for line in done.plan.lines) == text.strip()


def test_the_scripts_language_is_spoken_and_one_that_cannot_be_is_refused(short, tmp_path):
    video = write_clip(tmp_path / "talk.mp4", short)
    plan = dub_text(video, tmp_path, "Nous avons marché le long de la rivière.").plan
    assert (plan.lang, plan.lines[0].voice.name) == ("fr", "ff_siwis")
    with pytest.raises(cospeech.CospeechError, match=r"'de'.*cannot speak"):
        dub_text(video, tmp_path, "Wir sind gestern den ganzen Fluss entlang gelaufen.")


def test_a_word_in_other_letters_is_romanised_and_flagged(short, tmp_path):
    video = write_clip(tmp_path / "talk.mp4", short)
    (line,) = dub_text(video, tmp_path, "They call it Москва.", gestures=False).plan.lines
    assert (line.text, kinds(line)) == ("They call it Москва.", {"romanised"})


def test_a_real_talk_is_transcribed_and_spoken_again_without_the_original(data, tmp_path):
    video = data / "video" / "show_oliver.mp4"
    done = cospeech.dub(video, output=tmp_path / "out.mp4")
    sound, plan = check(done), done.plan
    text = " ".join(line.text for line in plan.lines)
    assert len(text.split()) > 15
    assert word_errors(sound, text) <= 3
    assert plan.lines[0].voice.name.startswith("am")
    assert {line.voice.matched for line in plan.lines} == plan.voices.keys() == {video.name}
    assert "whisper-base" in plan.models
    with av.open(done.outputs.video) as container:
        assert len(container.streams.audio) == 2
    original = read_sound(video, 16_000)[: len(sound)]
    assert abs(np.corrcoef(original, sound[: len(original)])[0, 1]) < 0.05


def test_untimed_text_is_spread_over_a_real_talks_speech(data, tmp_path):
    script = tmp_path / "words.txt"
    script.write_text("First we listen. Then we think. At last we speak.")
    video = data / "edge/face_only_selfie.mp4"
    done = cospeech.dub(video, script, "af_heart", output=tmp_path / "out.mp4")
    check(done)
    assert done.plan.lines[-1].end_s - done.plan.lines[0].start_s > 4
