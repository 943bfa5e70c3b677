"""Our PyTorch Kokoro against the published ONNX graph, and the voices."""

import json

import numpy as np
import onnxruntime
import pytest
import torch
from scipy.signal import stft

from cospeech import hub
from cospeech.hearing.speech import find_speech
from cospeech.language import language, pronounce
from cospeech.speech.casting import hear_speaker, nearest_voice
from cospeech.speech.reading import read
from cospeech.speech.synthesis import vocode
from cospeech.speech.voices import stock_voices
from cospeech_models.kokoro import RATE_HZ

ENGLISH = language("en")
TEXT = "Most bridges fail slowly, long before anyone notices the first crack."


def sound_of(reading):
    parts = reading.encoding, reading.frames, reading.pitch_hz, reading.energy, reading.style
    return vocode(*parts, seed=0)


def test_it_sounds_as_the_published_graph_does():
    reading = read(pronounce(TEXT, ENGLISH), "af_heart")
    folder = hub.fetch("kokoro")
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    feed = {
        "input_ids": [[0, *map(vocabulary.get, reading.phonemes), 0]],
        "style": reading.style[None],
        "speed": np.ones(1, np.float32),
    }
    published = onnxruntime.InferenceSession(folder / "onnx" / "model.onnx").run(None, feed)[0][0]
    ours = sound_of(reading)
    assert len(ours) == len(published)
    spectra = [np.abs(stft(wave, nperseg=512)[2]).ravel() for wave in (ours, published)]
    assert np.corrcoef(*spectra)[0, 1] > 0.98


@pytest.mark.parametrize("text", ["Yes.", "Now watch this."])
def test_the_sound_is_the_same_on_any_number_of_threads(text):
    usual, sounds = torch.get_num_threads(), []
    try:
        for threads in (1, 2, 4):
            torch.set_num_threads(threads)
            sounds.append(sound_of(read(pronounce(text, ENGLISH), "af_heart")))
    finally:
        torch.set_num_threads(usual)
    # Without AVX-512, the last convolutions still differ, by a twentieth of a 16-bit step.
    assert np.ptp(sounds, axis=0).max() < 1e-5


@pytest.mark.parametrize("voice", ["af_heart", "am_michael", "bf_emma"])
def test_the_phrases_hold_all_of_the_speech(voice):
    reading = read(pronounce(TEXT, ENGLISH), voice, pause_after=[3])
    assert [phrase.words for phrase in reading.phrases] == [range(4), range(4, 11)]
    outside = sound_of(reading)
    peak = np.abs(outside).max()
    for phrase in reading.phrases:
        outside[round(phrase.start_s * RATE_HZ) : round(phrase.end_s * RATE_HZ)] = 0
    assert np.abs(outside).max() < 0.03 * peak


def test_every_published_voice_is_offered():
    published = {path.stem for path in (hub.fetch("voices") / "voices").glob("*.bin")}
    assert set(stock_voices()) == published
    assert len(published) == 54


@pytest.mark.parametrize(
    ("recording", "lang", "kind", "pitch_hz"),
    [
        ("voices/1089-134686-0000.flac", "en", "am", 94),
        ("voices/LJ049-0124_24K.wav", "en", "af", 217),
        ("voices/LJ049-0124_24K.wav", "es", "ef", 217),
        ("video/cropped/pats_oliver10.mp4", "en", "am", 172),
    ],
)
def test_the_nearest_voice_has_the_speakers_register_and_pitch(
    data, recording, lang, kind, pitch_hz
):
    speaker = hear_speaker(data / recording, find_speech(data / recording))
    voice = nearest_voice(speaker, language(lang))
    assert voice.name.startswith(kind)
    assert voice.pitch_hz == pytest.approx(pitch_hz, rel=0.06)
