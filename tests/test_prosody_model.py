"""The shipped prosody model in a dub, and its file."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest
import safetensors.torch
import soundfile
import soxr
import torch
from hypothesis import given
from hypothesis import strategies as st

import cospeech
from cospeech import demo, prosody_model
from cospeech.analysis.word_times import TimedLine
from cospeech.dubbing import watch
from cospeech.evaluation.alignment import chance_s, contour, offsets_s
from cospeech.evaluation.conditions import shuffled
from cospeech.examples import Recording, measure_recording
from cospeech.media.probe import probe
from cospeech.options import Options
from cospeech.plan import Voice
from cospeech.prosody_model.file import model_bytes
from cospeech.prosody_model.header import read_header
from cospeech.prosody_model.pieces import align_pieces
from cospeech.script.words import Word
from cospeech.speech.voices import stock_voices
from cospeech.stages.ingest import ingest
from cospeech.stages.speak import speak
from cospeech.stages.style import style
from cospeech_models.kokoro import RATE_HZ
from cospeech_models.prosody.tokens import DURATION, PITCH


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    return demo.write_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def scene(talk):
    media = probe(talk[0])
    return ingest(media, Options(talk[1], "af_heart")).lines, watch(media), media.duration_s


@pytest.fixture(scope="module")
def model():
    return prosody_model.load(None)


def test_the_model_alone_follows_the_hands_and_only_the_right_ones(scene, model):
    lines, gestures, duration_s = scene

    def offset_over_chance(shown, voice):
        sound = np.zeros(round((duration_s + 1) * RATE_HZ))
        for line in lines:
            line = replace(line, voice=Voice(name=voice))
            spoken = speak(line, shown, duration_s, style(line, shown, model), solver=False)
            assert line.slot.start_s - 0.001 <= spoken.line.start_s
            assert spoken.line.end_s <= line.slot.end_s + 0.001
            sound[round(spoken.line.start_s * RATE_HZ) :][: len(spoken.sound)] = spoken.sound
        pitch = contour(sound, RATE_HZ)
        return offsets_s(demo.APEXES_S, pitch).mean() / chance_s(demo.APEXES_S, pitch, duration_s)

    # One voice gives nine apexes, so a single pitch peak would tip it.
    voices = ("af_heart", "af_bella", "am_michael")
    right = [offset_over_chance(gestures, voice) for voice in voices]
    wrong = [
        offset_over_chance(shuffled(gestures, duration_s, seed), voice)
        for seed, voice in enumerate(voices)
    ]
    assert np.mean(right) < 0.7 < np.mean(wrong)


def test_style_tokens_change_the_finished_line_and_the_same_ones_repeat_it(scene, model):
    (line, *_, last), gestures, duration_s = scene
    own = style(line, gestures, model)
    other = style(replace(last, voice=Voice(name="am_onyx")), gestures, model)
    first, again, changed = (
        speak(line, gestures, duration_s, styled)
        for styled in (own, style(line, gestures, model), replace(own, tokens=other.tokens))
    )
    assert np.array_equal(first.sound, again.sound)
    assert first.line.prosody.pitch_hz != changed.line.prosody.pitch_hz


def test_no_expert_is_dead(data, scene, model):
    names = ("pats_oliver4.mp4", "pats_chem3.mp4", "pats_chem5.mp4")
    tracks = [scene[1], *(watch(probe(data / "video" / "cropped" / name)) for name in names)]
    line = replace(scene[0][0], slot=replace(scene[0][0].slot, start_s=0, end_s=6))
    loads = [
        style(replace(line, voice=Voice(name=voice)), tracks[number % 4], model).load
        for number, voice in enumerate(stock_voices())
    ]
    for kind in ("speech", "video", "global"):
        assert sum(load[kind] for load in loads).min() > 0, kind


def test_a_recording_gives_its_own_prosody_back(scene, tmp_path):
    """A neutral reading that is played slower and so lower: only the durations have changed."""
    lines, _, duration_s = scene
    spoken, slower = speak(lines[0], None, duration_s), 1.2
    path = tmp_path / "slow.wav"
    soundfile.write(path, soxr.resample(spoken.sound, RATE_HZ, RATE_HZ * slower), RATE_HZ)
    start_s = spoken.line.start_s
    words = [
        Word(word.text, (word.start_s - start_s) * slower, (word.end_s - start_s) * slower)
        for word in spoken.line.words
    ]
    measured = measure_recording(
        path, [TimedLine(words, "alignment"), TimedLine(words, "estimate")]
    )
    (example,) = Recording.from_bytes(measured.to_bytes()).lines
    assert example.words == tuple(word.text for word in words)
    assert example.truth.length_s.sum() == pytest.approx(words[-1].end_s, abs=0.01)
    assert example.truth.changes[:, DURATION].nanmedian() > 0.05
    assert example.truth.changes[:, PITCH].abs().nanmedian() < 2.5


def wrong_shape(path):
    weights = safetensors.torch.load_file(prosody_model.SHIPPED)
    weights["mel.weight"] = torch.zeros(3, 3)
    path.write_bytes(model_bytes(read_header(prosody_model.SHIPPED), weights))


def not_numbers(path):
    weights = safetensors.torch.load_file(prosody_model.SHIPPED)
    weights["decoder.bells.bias"][0] = torch.nan
    path.write_bytes(model_bytes(read_header(prosody_model.SHIPPED), weights))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "cannot be read"),
        (lambda path: path.write_bytes(b""), "is no prosody model"),
        (lambda path: torch.save({"weight": torch.zeros(1)}, path), "is no prosody model"),
        (lambda path: safetensors.torch.save_file({"a": torch.ones(1)}, path), "is no prosody"),
        (lambda path: path.write_bytes(prosody_model.SHIPPED.read_bytes()[:-9]), "is no prosody"),
        (wrong_shape, "wrong shape"),
        (not_numbers, "not numbers"),
    ],
)
def test_a_bad_model_file_is_refused_with_its_cause(talk, tmp_path, write, cause):
    write(path := tmp_path / "mine.safetensors")
    with pytest.raises(cospeech.CospeechError, match=rf"mine\.safetensors .*{cause}"):
        cospeech.dub(*talk, model=path, output=tmp_path / "out.mp4")
    assert set(tmp_path.iterdir()) <= {path}


@given(st.lists(st.tuples(st.text(min_size=1, max_size=12), st.integers(1, 20)), min_size=1))
def test_each_words_phonemes_get_its_own_pieces_in_order(model, sized):
    words, sizes = zip(*sized, strict=True)
    firsts = list(accumulate(sizes, initial=1))
    pieces = align_pieces(model.pieces, words, firsts).tolist()
    assert len(pieces) == firsts[-1]
    for word, first, size in zip(words, firsts, sizes, strict=False):
        remaining = model.pieces.encode(word).ids
        for piece in pieces[first : first + size]:
            remaining = remaining[remaining.index(piece) :]
