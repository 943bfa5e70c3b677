"""Training on the few short takes that a CPU can render.

They are too few for the network, so a Gaussian process learns from them and from the stock
voices' measurements, and the network copies it.
"""

import torch
from torch import Tensor
from torch.nn import functional

from cospeech_models.timbre import TimbreNetwork
from timbre_recipe.materials import Readings, Stock
from timbre_recipe.rounds import blends, learn
from timbre_recipe.studio import Studio, Takes, joined

TAKES, READINGS, SHORT_FRAMES = 220, 24, 84
LESSONS = 12_000


def record(studio: Studio, stock: Stock) -> Takes:
    """The first 2.1 s of a few readings."""
    sounds, *columns = studio.readings
    sentence, phoneme, melody, energy, pitch_hz = (column[:READINGS] for column in columns)
    contours = melody[:, : 2 * SHORT_FRAMES], energy[:, : 2 * SHORT_FRAMES]
    short = Readings(sounds, sentence, phoneme[:, :SHORT_FRAMES], *contours, pitch_hz)
    studio = studio._replace(readings=short)
    torch.manual_seed(0)
    return joined([studio.record(*blends(stock, 10, 0.16)) for _ in range(TAKES // 10)])


def train(takes: Takes, stock: Stock) -> TimbreNetwork:
    def place(timbres: Tensor, pitch_hz: Tensor) -> Tensor:
        octaves = (pitch_hz / 150).log2()[:, None]
        return torch.cat([timbres - stock.timbres.mean(0), 1.5 * octaves], dim=1)

    known = torch.cat([place(takes.timbres, takes.pitch_hz), place(stock.timbres, stock.pitch_hz)])
    mos = torch.cat([takes.mos, stock.mos])
    heard = torch.cat([mos[:, None], torch.cat([takes.embeddings, stock.embeddings])], dim=1)
    # A sentence, a language and being cut short each shift what is heard. Prediction leaves these
    # shifts out, and so is of whole English sentences.
    short = torch.arange(len(known)) < len(takes.mos)
    text = torch.cat([takes.sentence + 1, -stock.language])
    shifts = 3.0 * ((text[:, None] == text) & (text != 0)) + 3.0 * (short[:, None] & short)
    noise = torch.where(short, 0.5, 0.15).diag()
    covariance = _kernel(known, known) + shifts + noise
    weights = torch.linalg.solve(covariance.double(), (heard - heard.mean(0)).double()).float()

    torch.manual_seed(0)
    timbres, pitch_hz = blends(stock, LESSONS, 0.16)
    taught = heard.mean(0) + _kernel(place(timbres, pitch_hz), known) @ weights
    embeddings = functional.normalize(taught[:, 1:])
    return learn(Takes(timbres, pitch_hz, torch.zeros(LESSONS), embeddings, taught[:, 0]), stock)


def _kernel(a: Tensor, b: Tensor) -> Tensor:
    """Its constants gave about the least leave-one-out error."""
    return 10 + 0.1 * a @ b.T + torch.exp(-torch.cdist(a, b).square() / 4)
