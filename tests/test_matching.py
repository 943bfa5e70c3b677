"""How a matched voice sounds, and which speech it is matched to."""

import numpy as np
import pytest
import soundfile
import torch
from dubs import run, word_errors
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import long_reading, matched_voice
from scipy.signal import correlate
from soxr import resample

from cospeech.evaluation import judges
from cospeech.hearing.reference import cleanest_speech
from cospeech.hearing.speaker import embed
from cospeech.hearing.speech import find_speech
from cospeech.language import language
from cospeech.lines import cut_lines
from cospeech.media.sound import read_sound
from cospeech.plan import Span
from cospeech.script import Cue
from cospeech.speech.casting import nearest_voice
from cospeech.speech.choice import match_recording
from cospeech.speech.matching import UnmatchableError, filtered, match_voice
from cospeech.stages.speak import speak
from cospeech.watermark import find_marks
from cospeech_models.envelope import BANDS, CEPSTRA, KINDS, Envelope, reshape

TEXT = "Most bridges fail slowly, long before anyone notices the first crack."


def spoken(voice, matched):
    english = language("en")
    (line,) = cut_lines([Cue(TEXT, 0, 6)], english, nearest_voice(voice, english), 6, matched)
    return speak(line, None, 6)


def heard(line):
    return resample(line.sound, 24_000, 16_000)


def saved(path, sound, rate_hz=16_000):
    soundfile.write(path, sound, rate_hz, "FLOAT")
    return path


def with_noise(sound, under_db):
    return sound + np.random.default_rng(0).normal(
        0, sound.std() / 10 ** (under_db / 20), len(sound)
    )


@pytest.fixture(scope="module")
def own(data):
    return spoken(matched_voice(data), matched_voice(data))


@pytest.fixture(scope="module")
def stock(data):
    return spoken(matched_voice(data), None)


def test_it_is_nearer_another_recording_of_the_speaker_than_a_stock_voice_is(data, own, stock):
    other = embed(read_sound(data / "voices" / "1089-134691-0001.flac", 16_000))
    assert embed(heard(own)) @ other > embed(heard(stock)) @ other + 0.08
    assert judges.mos(heard(own)) > 4.2
    assert word_errors(heard(own), TEXT) == 0


def test_it_leaves_every_syllable_where_it_was(data, own, stock):
    assert own.line.words == stock.line.words
    assert own.line.prosody == stock.line.prosody
    changed = filtered(stock.sound, matched_voice(data))
    assert correlate(changed, stock.sound).argmax() == len(changed) - 1


def test_only_a_matched_voice_has_the_watermark(data, own, stock, tmp_path):
    quiet = tmp_path / "own.ogg"
    soundfile.write(quiet, own.sound / 4, 24_000)
    assert "in 1 of 1 stretches" in run("voices", "detect", quiet).stdout
    assert list(find_marks(saved(tmp_path / "stock.wav", stock.sound, 24_000))) == [False]
    assert list(find_marks(long_reading(data))) == [False]


def test_a_noisy_reference_makes_a_clean_voice(data, tmp_path):
    noisy = with_noise(read_sound(long_reading(data), 16_000), 5)
    voice = match_recording(saved(tmp_path / "noisy.wav", noisy))
    assert judges.mos(noisy) < 3.5
    assert judges.mos(heard(spoken(voice, voice))) > 4.2


def test_a_long_recording_gives_its_cleanest_speech(data, tmp_path):
    clean = read_sound(long_reading(data), 16_000)
    noisy = with_noise(clean, 12)
    path = saved(tmp_path / "long.wav", np.concatenate([noisy, noisy, clean, clean, noisy]))
    chosen = cleanest_speech(path, find_speech(path))
    assert len(chosen) > 10 * 16_000
    assert judges.mos(chosen) > judges.mos(noisy) + 0.8


def test_it_is_the_voice_of_whoever_speaks_most(data, tmp_path):
    names = "1998-15444-0003.flac", "1089-134691-0001.flac", "1998-15444-0004.flac"
    first, guest, last = (read_sound(data / "voices" / name, 16_000) for name in names)
    path = saved(tmp_path / "two.wav", np.concatenate([first, guest, last]))
    chosen = cleanest_speech(path, find_speech(path))
    pieces = [embed(piece) for piece in np.array_split(chosen, len(chosen) // 32_000)]
    assert len(pieces) >= 4
    assert all(piece @ embed(first) > piece @ embed(guest) + 0.1 for piece in pieces)


def test_a_tune_is_no_voice_even_where_it_is_taken_for_speech(tmp_path):
    times_s = np.arange(6 * 16_000) / 16_000
    pitch_hz = 196 * 2 ** (np.array([0, 4, 7, 5, 2, 9])[(2 * times_s).astype(int) % 6] / 12)
    tune = sum(np.sin(2 * np.pi * k * pitch_hz.cumsum() / 16_000) / k for k in range(1, 9)) / 8
    with pytest.raises(UnmatchableError, match="no speech"):
        match_voice(saved(tmp_path / "tune.wav", tune), [Span(start_s=0, end_s=6)])


@settings(max_examples=25)
@given(st.integers(1, 5000), st.floats(-20, 20), st.floats(60, 450), st.sampled_from([0, 1e-4, 1]))
def test_a_flat_filter_is_a_plain_gain(samples, gain_db, pitch_hz, level):
    random = torch.Generator().manual_seed(samples)
    sound = level * torch.randn(samples, generator=random)
    kinds = 10 * torch.randn(KINDS, CEPSTRA, generator=random)
    changed = reshape(sound, Envelope(kinds, torch.full((KINDS, BANDS), gain_db), pitch_hz))
    torch.testing.assert_close(changed / 10 ** (gain_db / 20), sound, atol=1e-4 * level, rtol=0)
