import tracemalloc
from itertools import pairwise

import av
import numpy as np
import pyloudnorm
import pysubs2
import pytest
from av.stream import Disposition
from awkward import DURATION_S, EVENTS_S, FORMS, write_form
from clips import RATE_HZ, flashes_s, flashing, onsets_s, steady, tones, write_clip, write_sound
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import make_line, make_plan

from cospeech.gestures import Gestures
from cospeech.media.frames import frames
from cospeech.media.limiter import CEILING, limit
from cospeech.media.loudness import match_gain_db
from cospeech.media.mix import mix
from cospeech.media.probe import probe
from cospeech.outputs import PART_RATE_HZ, Outputs, staged, write_part
from cospeech.plan import Plan, Span
from cospeech.stages.assemble import assemble
from cospeech.subtitles import to_vtt

SPEECH_HZ, DUB_HZ, BED_HZ = 1000, 440, 2500
ENCODED = ("avi", "mpg", "prores.mov", "rgb.mov", "odd_size.webm", "below_zero.mkv")


def dub(video, spoken, speech=(), background=None, gain_db=None, voice=None):
    """Dub a video with a tone for each (start_s, end_s)."""
    media = probe(video)
    lines = [make_line(*span) for span in spoken]
    speech = [Span(start_s=start_s, end_s=end_s) for start_s, end_s in speech]
    out = video.parent / "out: 100%d 吹替.mp4"
    with staged(out, [video]) as outputs:
        parts = [outputs.part(line.id) for line in lines]
        for line, part in zip(lines, parts, strict=True):
            tone = tones(line.end_s - line.start_s, [(0, 99)], DUB_HZ, 0.2, PART_RATE_HZ)
            write_part(part, tone if voice is None else voice)
        gain_db = match_gain_db(media, speech, parts) if gain_db is None else gain_db
        plan = make_plan(lines, media.duration_s, gain_db=gain_db)
        assemble(media, plan, Gestures.none(media.duration_s), speech, outputs, background)
    return Outputs.of(out)


def track(path, index):
    """[samples, channels] as a plain player gives them: from the first timestamp, with no gaps."""
    with av.open(f"file:{path}") as container:
        decoded = list(container.decode(audio=index))
    resampler = av.AudioResampler("fltp", rate=RATE_HZ)
    planes = [out.to_ndarray() for frame in [*decoded, None] for out in resampler.resample(frame)]
    sound, start = np.concatenate(planes, axis=1).T, round(decoded[0].time * RATE_HZ)
    return np.pad(sound, [(max(start, 0), 0), (0, 0)])[max(-start, 0) :]


def level(sound, hz, start_s, end_s):
    """The amplitude of one tone in the first channel."""
    piece = sound[round(start_s * RATE_HZ) : round(end_s * RATE_HZ), 0]
    window = np.hanning(len(piece))
    wave = np.exp(2j * np.pi * hz * np.arange(len(piece)) / RATE_HZ)
    return 2 * abs((piece * window) @ wave) / window.sum()


def lufs(sound):
    return pyloudnorm.Meter(RATE_HZ).integrated_loudness(sound)


def talk(folder, sound, duration_s=10):
    return write_clip(folder / "talk.mp4", flashing(steady(duration_s, 5)), sound, fps=5)


@pytest.mark.parametrize("name", FORMS)
def test_picture_dub_and_original_stay_in_step(tmp_path, name):
    path, drawn = write_form(tmp_path, name)
    out = dub(path, [(t, t + 0.3) for t in EVENTS_S], [(0, DURATION_S)], gain_db=0).video

    with av.open(f"file:{out}") as container:
        times_s = [frame.time for frame in container.decode(video=0)]
    assert times_s == pytest.approx([t for t, _ in drawn], abs=0.001)
    for index in (0, 1):
        heard_s = onsets_s(track(out, index).sum(axis=1))
        assert heard_s == pytest.approx(EVENTS_S, abs=0.01)

    before, after = probe(path), probe(out)
    assert after.duration_s == pytest.approx(DURATION_S, abs=0.1)
    assert (after.width, after.height) == pytest.approx((before.width, before.height), abs=1)
    for (_, old), (_, new) in zip(frames(before, 0, 9), frames(after, 0, 9), strict=True):
        error = np.abs(new[: before.height, : before.width].astype(int) - old).mean()
        assert error < 4 if name.endswith(ENCODED) else error == 0


def test_frames_that_an_edit_list_hides_stay_hidden(tmp_path):
    pictures, sound = flashing(steady(4), [0.4, 2]), tones(4, [(0.4, 0.5), (2, 2.1)])
    out = dub(write_clip(tmp_path / "cut.mp4", pictures, sound, start_s=-1), [(2, 2.5)]).video
    assert flashes_s(frames(probe(out), 0, 9)) == pytest.approx([1])
    assert onsets_s(track(out, 1)[:, 0]) == pytest.approx([1], abs=0.005)


def test_an_end_that_an_edit_list_trims_stays_trimmed(tmp_path):
    path = write_clip(tmp_path / "trimmed.mp4", flashing(steady(4), [3]))
    data = bytearray(path.read_bytes())
    at = data.index(b"elst") + 12  # the length of the first edit
    data[at : at + 4] = (int.from_bytes(data[at : at + 4]) // 2).to_bytes(4)
    path.write_bytes(data)
    after = probe(dub(path, [(0, 1)]).video)
    assert after.duration_s == pytest.approx(2, abs=0.05)
    assert flashes_s(frames(after, 0, 9)) == []


def test_a_broadcast_that_starts_between_keyframes(tmp_path):
    path, _ = write_form(tmp_path, "open_gop.ts")
    data = path.read_bytes()
    path.write_bytes(data[len(data) // 188 // 5 * 188 :])
    out = dub(path, [(0, 1)]).video
    assert flashes_s(frames(probe(out), 0, 9)) == pytest.approx([1.8])
    assert onsets_s(track(out, 1)[:, 0]) == pytest.approx([1.8], abs=0.005)


@pytest.mark.parametrize("name", ["surround.mp4", "stereo_44k.mkv", "variable.webm"])
def test_tracks_are_labelled_and_the_original_is_copied(tmp_path, name):
    path, _ = write_form(tmp_path, name)
    outputs = dub(path, [(1, 2)])
    with av.open(f"file:{outputs.video}") as container, av.open(path) as source:
        new, old = container.streams.audio
        assert "synthetic" in container.metadata["comment"]
        assert (new.language, new.metadata["handler_name"]) == ("eng", "Dub (synthetic speech)")
        assert old.metadata["handler_name"] == "Original"
        assert new.disposition & Disposition.default
        assert not old.disposition & Disposition.default
        copied, original = ([bytes(p) for p in f.demux(f.streams[-1])] for f in (container, source))
        assert copied == original
    data = outputs.video.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert Plan.model_validate_json(outputs.plan.read_bytes()).lines[0].start_s == 1
    assert pysubs2.load(outputs.subtitles)[0].start == 1000


@pytest.mark.parametrize("speakers", [[1], [1, 1], [1, 0], [0, 0, 1, 0, 0, 0]])
def test_the_dub_is_as_loud_as_the_speech_and_not_the_applause(tmp_path, speakers):
    speech = tones(10, [(0, 5)], SPEECH_HZ, 0.05)
    sound = np.outer(speech + tones(10, [(7, 10)], BED_HZ, 0.5), speakers)
    mixed = track(dub(talk(tmp_path, sound), [(0, 5)], [(0, 5)]).video, 0)
    assert mixed.shape[1] == min(2, len(speakers))
    expected = lufs(np.outer(speech[: 5 * RATE_HZ], [s for s in speakers if s]))
    assert lufs(mixed[: 5 * RATE_HZ]) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("sound", [None, tones(10, [])], ids=["no track", "silent track"])
def test_with_nothing_to_follow_the_dub_is_at_minus_16_lufs(tmp_path, sound):
    out = dub(talk(tmp_path, sound), [(1, 9)], [(0, 10)]).video
    assert lufs(track(out, 0)) == pytest.approx(-16, abs=0.3)
    with av.open(f"file:{out}") as container:
        assert len(container.streams.audio) == (1 if sound is None else 2)


def test_speech_is_removed_and_the_sound_between_is_kept(tmp_path):
    speech = [(2, 3), (3.9, 5)]
    overrun = [(start_s - 0.1, end_s + 0.2) for start_s, end_s in speech]
    sound = tones(10, overrun, SPEECH_HZ) + tones(10, [(0, 10)], BED_HZ, 0.1)
    mixed = track(dub(talk(tmp_path, sound), [(2, 2.5), (7, 8)], speech).video, 0)

    assert max(level(mixed, SPEECH_HZ, t, t + 0.1) for t in np.arange(0, 9.9, 0.05)) < 0.003
    for kept in [(0.1, 1), (6.05, 6.5), (8.5, 9.9)]:
        assert level(mixed, BED_HZ, *kept) == pytest.approx(0.1, rel=0.05)
    assert level(mixed, BED_HZ, 3.3, 3.7) < 0.005  # too short a gap to open
    assert level(mixed, BED_HZ, 7, 8) == pytest.approx(0.018, rel=0.1)  # under the dub


@pytest.mark.parametrize("loud", [False, True])
def test_a_background_replaces_the_original_and_stays_under_the_dub(tmp_path, loud):
    amplitude = 0.5 if loud else 0.02
    music = np.outer(tones(20, [(0, 20)], BED_HZ, amplitude, 44_100), [1, 0])
    background = write_sound(tmp_path / "music.wav", music, 44_100)
    video = talk(tmp_path, tones(10, [(0, 10)], SPEECH_HZ))
    mixed = track(dub(video, [(2, 5)], [(2, 7)], background).video, 0)
    assert mixed.shape == (pytest.approx(10 * RATE_HZ, abs=1024), 2)
    assert level(mixed, SPEECH_HZ, 0, 10) < 0.001
    assert level(mixed, BED_HZ, 5.5, 7) == pytest.approx(amplitude, rel=0.05)
    under = level(mixed, BED_HZ, 2, 5)
    assert 0.03 < under < 0.1 if loud else under == pytest.approx(amplitude, rel=0.05)


def test_a_loud_dub_does_not_clip(tmp_path):
    voice = np.random.default_rng(0).laplace(0, 0.05, 3 * PART_RATE_HZ).astype(np.float32)
    out = dub(talk(tmp_path, tones(10, [(0, 10)], level=0.9)), [(1, 4)], gain_db=20, voice=voice)
    assert 0.6 < np.abs(track(out.video, 0)).max() < 1


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 2499), st.floats(-20, 20)), max_size=8))
def test_the_limiter_holds_its_ceiling_wherever_the_blocks_are_cut(peaks):
    sound = np.full((2500, 2), 0.1, np.float32)
    for index, value in peaks:
        sound[index, index % 2] = value
    cut = np.concatenate(list(limit(np.split(sound, [1000, 2490]), 1000)))
    assert np.abs(cut).max() <= CEILING * 1.0001
    assert np.allclose(cut, next(limit([sound], 1000)), atol=1e-5)
    far = [i for i in range(2500) if all(abs(i - index) > 30 for index, _ in peaks)]
    assert np.allclose(cut[far], sound[far], atol=1e-6)


def test_speech_runs_on_past_the_end_of_the_video(tmp_path):
    out = dub(talk(tmp_path, tones(2, []), 2), [(1, 4.5)], gain_db=0).video
    assert level(track(out, 0), DUB_HZ, 4.3, 4.5) == pytest.approx(0.2, rel=0.05)
    assert probe(out).duration_s == pytest.approx(2)


def test_the_mix_holds_only_a_few_seconds_of_sound(tmp_path):
    sound = tones(200, [(0, 200)], rate_hz=8000)
    pictures = flashing(steady(200, 1))
    media = probe(write_clip(tmp_path / "long.mkv", pictures, sound, fps=1, rate_hz=8000))
    write_part(tmp_path / "part.flac", tones(3, [(0, 3)], rate_hz=PART_RATE_HZ))
    plan = make_plan([make_line(t, t + 3) for t in range(0, 200, 5)], 200)
    speech = [Span(start_s=t, end_s=t + 2) for t in range(0, 200, 5)]
    tracemalloc.start()
    length = sum(map(len, mix(media, plan, [tmp_path / "part.flac"] * 40, speech, None)))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert length == 200 * RATE_HZ
    assert peak_bytes < length * 4 / 5


def test_subtitles_escape_their_text():
    vtt = to_vtt([make_line(3661.5, 3663, "<b>R&D</b> --> done")])
    assert (
        vtt == "WEBVTT\n\n01:01:01.500 --> 01:01:03.000\n&lt;b&gt;R&amp;D&lt;/b&gt; --&gt; done\n"
    )


def test_a_long_line_breaks_at_its_comma():
    text = "When the tide went out that evening, we walked across the sand to the lighthouse."
    first, second = pysubs2.SSAFile.from_string(to_vtt([make_line(0, 7.5, text)]))
    assert first.plaintext == "When the tide went out that evening,"
    assert (first.end, second.start, second.end) == (3500, 3500, 7500)


@given(st.lists(st.from_regex(r"[a-z]{1,14}[,.]?", fullmatch=True), min_size=1, max_size=120))
@settings(max_examples=40)
def test_cues_are_readable_and_lose_no_word(words):
    end_s = 0.4 * len(words)
    lines = [make_line(0, end_s, " ".join(words)), make_line(end_s + 0.05, end_s + 1, "End")]
    cues = pysubs2.SSAFile.from_string(to_vtt(lines))
    assert [word for cue in cues for word in cue.plaintext.split()] == [*words, "End"]
    for cue, following in pairwise(cues):
        rows = cue.plaintext.splitlines()
        assert len(rows) <= 2 and max(map(len, rows)) <= 42
        assert cue.start < cue.end <= min(following.start, cue.start + 7000)
