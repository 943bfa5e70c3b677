"""Train the timbre model on Kokoro's own speech. See its model card.

Usage: train_timbre.py [TAKES [OUT.safetensors]]   (by default it replaces the weights that ship)
"""

import sys
from importlib.resources import files
from itertools import batched
from typing import NamedTuple

import numpy as np
import soxr
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from cospeech.evaluation.judges import mos
from cospeech.hearing.speaker import embed
from cospeech.language import language, pronounce
from cospeech.speech.reading import PUNCTUATION, VOICED_HZ
from cospeech.speech.synthesis import encode, predict_contours, vocode
from cospeech.speech.voices import stock_voices, style
from cospeech.timbre_model import SHIPPED
from cospeech_models.kokoro import RATE_HZ
from cospeech_models.kokoro.text import Encoding
from cospeech_models.timbre import HIGHEST_HZ, LOWEST_HZ, TIMBRE_SIZE, TimbreNetwork

TAKES, TEXTS, MANNERS, PHONEMES = 220, 8, 3, 60
READ_FRAMES, TAKE_FRAMES = 160, 84  # a take is the first 2.1 s of a reading
MOST_NOISE = 0.16
OUTSIDE = 0.06  # the prior's deviation in the directions that no stock voice takes
LESSONS, EPOCHS, BATCH = 12_000, 40, 512


class Reading(NamedTuple):
    text: int
    encoding: Encoding
    frames: np.ndarray
    melody: np.ndarray  # the pitch over its median
    energy: np.ndarray
    pitch_hz: float  # that median


class Examples(NamedTuple):
    timbres: Tensor  # [n, 128]
    pitch_hz: Tensor  # [n]
    heard: Tensor  # [n, 257]: the MOS, then the embedding
    texts: Tensor  # [n]: over 0 for a take's text, under 0 for a language other than English


def examples(rows: list[tuple]) -> Examples:
    return Examples(*(torch.tensor(np.array(column)).float() for column in zip(*rows, strict=True)))


def stock() -> Examples:
    rows = []
    for voice in stock_voices().values():
        text = 0 if voice.name[0] in "ab" else -ord(voice.name[0])
        timbre = style(voice.name, PHONEMES)[:TIMBRE_SIZE]
        rows.append((timbre, voice.pitch_hz, [voice.mos, *voice.embedding], text))
    return examples(rows)


def readings(random: np.random.Generator) -> list[Reading]:
    names = [v.name for v in stock_voices().values() if v.name[0] in "ab" and v.mos >= 4.55]
    practice = files("cospeech").joinpath("prosody_model/practice.txt").read_text("utf-8")
    made = []
    for text, pair in enumerate(batched(practice.splitlines()[: 2 * TEXTS], 2, strict=True), 1):
        both = " ".join(token.phonemes for token in pronounce(" ".join(pair), language("en")))
        phonemes = both[: PHONEMES + 4].rpartition(" ")[0].rstrip(PUNCTUATION) + "."
        for name in random.choice(names, MANNERS, replace=False):
            vector = style(name, len(phonemes))
            encoding, frames = encode(phonemes, vector)
            # The leading pad keeps its length, or the first word is swallowed.
            ends = frames[1:].cumsum() * (READ_FRAMES - frames[0]) / frames[1:].sum()
            frames[1:] = np.diff(ends.round(), prepend=0)
            pitch_hz, energy = predict_contours(encoding, frames, vector)
            median_hz = np.median(pitch_hz[(pitch_hz > VOICED_HZ) & (energy > 0)])
            frames = np.diff(frames.cumsum().clip(max=TAKE_FRAMES), prepend=0)
            melody, energy = (x[: 2 * TAKE_FRAMES] for x in (pitch_hz / median_hz, energy))
            made.append(Reading(text, encoding, frames, melody, energy, median_hz))
    return made


def blends(voices: Examples, count: int) -> tuple[Tensor, Tensor]:
    """Timbres from one stock voice to a mean of many, with noise, and pitches near their own."""
    sharpness = 1 + 7 * torch.rand(count, 1)
    shares = (sharpness * torch.randn(count, len(voices.timbres))).softmax(1)
    timbres = shares @ voices.timbres
    within = torch.randn_like(shares) @ (voices.timbres - voices.timbres.mean(0))
    pitch_hz = 2 ** (shares @ voices.pitch_hz.log2() + 0.3 * torch.randn(count))
    timbres += MOST_NOISE * torch.rand(count, 1) * (torch.randn_like(timbres) + within) / 2**0.5
    return timbres, pitch_hz.clamp(LOWEST_HZ, HIGHEST_HZ)


def record(voices: Examples, count: int) -> Examples:
    """Each timbre speaks in the manner of a stock voice of about its pitch."""
    random = np.random.default_rng(0)
    read, rows = readings(random), []
    for timbre, pitch_hz in zip(*(x.numpy() for x in blends(voices, count)), strict=True):
        odds = np.exp(-2 * np.log2([pitch_hz / one.pitch_hz for one in read]) ** 2)
        one = read[random.choice(len(read), p=odds / odds.sum())]
        wave = vocode(one.encoding, one.frames, one.melody * pitch_hz, one.energy, timbre, 0)
        sound = soxr.resample(wave, RATE_HZ, 16_000)
        rows.append((timbre, pitch_hz, [mos(sound), *embed(sound)], one.text))
    return examples(rows)


def predict(known: Examples, timbres: Tensor, pitch_hz: Tensor) -> Tensor:
    """What would be heard, by a Gaussian process: the takes are too few for the network."""
    centre = known.timbres[known.texts <= 0].mean(0)

    def place(timbres: Tensor, pitch_hz: Tensor) -> Tensor:
        return torch.cat([timbres - centre, 1.5 * (pitch_hz / 150).log2()[:, None]], dim=1)

    def kernel(a: Tensor, b: Tensor) -> Tensor:
        """Its constants gave about the least leave-one-out error."""
        return 10 + 0.1 * a @ b.T + torch.exp(-torch.cdist(a, b).square() / 4)

    # A text, a language and being cut short each shift what is heard. Prediction leaves these
    # shifts out, and so is of whole English sentences.
    texts, short = known.texts, known.texts > 0
    shifts = 3.0 * ((texts[:, None] == texts) & (texts != 0)) + 3.0 * (short[:, None] & short)
    places, mean = place(known.timbres, known.pitch_hz), known.heard.mean(0)
    covariance = kernel(places, places) + shifts + torch.where(short, 0.5, 0.15).diag()
    weights = torch.linalg.solve(covariance.double(), (known.heard - mean).double()).float()
    return mean + kernel(place(timbres, pitch_hz), places) @ weights


def learn(voices: Examples, timbres: Tensor, pitch_hz: Tensor, heard: Tensor) -> TimbreNetwork:
    network = TimbreNetwork()
    variances, axes = torch.linalg.eigh(voices.timbres.T.cov())
    network.centre = voices.timbres.mean(0)
    network.spread = ((axes * (variances + OUTSIDE**2).sqrt()) @ axes.T).contiguous()
    steps = EPOCHS * len(heard) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    for rows in torch.randint(len(heard), (steps, BATCH)):
        embeddings, scores = network(timbres[rows], pitch_hz[rows])
        loss = 0.15 * functional.smooth_l1_loss(scores, heard[rows, 0], beta=0.2)
        loss -= functional.cosine_similarity(embeddings, heard[rows, 1:]).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network


if __name__ == "__main__":
    torch.manual_seed(0)
    voices = stock()
    takes = record(voices, int(sys.argv[1]) if sys.argv[1:] else TAKES)
    known = Examples(*map(torch.cat, zip(takes, voices, strict=True)))
    lessons = blends(voices, LESSONS)
    trained = learn(voices, *lessons, predict(known, *lessons)).state_dict()
    save_file({name: x.half() for name, x in trained.items()}, (sys.argv[2:] or [SHIPPED])[0])
