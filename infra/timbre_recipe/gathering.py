"""Gathering the materials: sentences read by stock voices, and real speakers' embeddings."""

import json
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from itertools import batched
from pathlib import Path

import numpy as np
import parselmouth
import torch
from torch.nn.utils.rnn import pad_sequence

from cospeech.hearing.speaker import embed
from cospeech.hearing.speech import find_speech
from cospeech.language import language, pronounce
from cospeech.media.sound import read_sound
from cospeech.pitch import track_pitch
from cospeech.speech.reading import PUNCTUATION, VOICED_HZ
from cospeech.speech.synthesis import encode, predict_contours
from cospeech.speech.voices import stock_voices, style
from timbre_recipe.materials import FRAMES, Readings, Speakers, Stock
from timbre_recipe.studio import HEARING_HZ, equalised

SENTENCES, MANNERS = 48, 3
USUAL_PHONEMES = 60
DISGUISES, EXCERPT_S = 60, 6


def stock() -> Stock:
    voices = stock_voices().values()
    timbres = np.stack([style(voice.name, USUAL_PHONEMES)[:128] for voice in voices])
    return Stock(
        torch.tensor(timbres),
        torch.tensor([voice.pitch_hz for voice in voices]),
        torch.tensor(np.stack([voice.embedding for voice in voices])).float(),
        torch.tensor([voice.mos for voice in voices]),
        torch.tensor([0 if voice.name[0] in "ab" else ord(voice.name[0]) for voice in voices]),
    )


def readings() -> Readings:
    rng = np.random.default_rng(0)
    names = [v.name for v in stock_voices().values() if v.name[0] in "ab" and v.mos >= 4.55]
    text = files("cospeech").joinpath("prosody_model/practice.txt").read_text("utf-8")
    sounds, rows = [], []
    for pair in batched(text.splitlines()[: 2 * SENTENCES], 2, strict=True):
        # One practice text is too short, so the next runs on until the time is filled.
        both = " ".join(token.phonemes for token in pronounce(" ".join(pair), language("en")))
        phonemes = both[: USUAL_PHONEMES + 4].rpartition(" ")[0].rstrip(PUNCTUATION) + "."
        for name in rng.choice(names, MANNERS, replace=False):
            vector = style(name, len(phonemes))
            encoding, frames = encode(phonemes, vector)
            # The leading pad keeps its length, or the first word is swallowed.
            ends = frames[1:].cumsum() * (FRAMES - frames[0]) / frames[1:].sum()
            frames[1:] = np.diff(ends.round(), prepend=0)
            pitch_hz, energy = predict_contours(encoding, frames, vector)
            median_hz = np.median(pitch_hz[(pitch_hz > VOICED_HZ) & (energy > 0)])
            phoneme = np.arange(len(frames)).repeat(frames)
            rows.append((len(sounds), phoneme, pitch_hz / median_hz, energy, median_hz))
        sounds.append(encoding.sound.cpu())
    columns = (torch.tensor(np.array(column)) for column in zip(*rows, strict=True))
    return Readings(pad_sequence(sounds, batch_first=True), *columns)


def training_speech(data: Path) -> dict[str, np.ndarray]:
    """The speech of each speaker on the `train` side."""
    parts = defaultdict(list)
    for file, clip in json.loads((data / "split.json").read_text()).items():
        if clip["split"] == "train":
            for span in find_speech(data / file):
                sound = read_sound(data / file, HEARING_HZ, span.start_s, span.end_s)
                parts[clip["speaker"]].append(sound)
    return {speaker: np.concatenate(sounds) for speaker, sounds in parts.items()}


def heard(sounds: Sequence[np.ndarray]) -> Speakers:
    embeddings = np.stack([embed(sound) for sound in sounds])
    return Speakers(torch.tensor(embeddings), torch.tensor([_median_hz(one) for one in sounds]))


def disguises(sound: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Excerpts with other formants, pitch, speed and equalisation: a few speakers become many."""
    own_hz, samples = _median_hz(sound), EXCERPT_S * HEARING_HZ
    parselmouth.praat.run(f"random_initializeWithSeedUnsafelyButPredictably({rng.integers(2**31)})")
    sounds = []
    for _ in range(DISGUISES):
        excerpt = sound[rng.integers(max(1, len(sound) - samples)) :][:samples]
        pitch_hz = float(np.clip(own_hz * 2 ** rng.normal(0, 0.35), 80, 290))
        formants = (pitch_hz / own_hz) ** 0.25 * 2 ** rng.normal(0, 0.08)
        changes = formants, pitch_hz, 1, rng.uniform(0.85, 1.15)
        praat = parselmouth.Sound(excerpt.astype(float), HEARING_HZ)
        changed = parselmouth.praat.call(praat, "Change gender", 60, 450, *changes)
        sounds.append(equalised(torch.tensor(changed.values).float())[0].numpy())
    return sounds


def _median_hz(sound: np.ndarray) -> float:
    _, pitch_hz = track_pitch(sound, HEARING_HZ)
    return float(np.median(pitch_hz[pitch_hz > 0]))
