"""Choosing the search's settings by rendering speakers that the training never aimed at."""

from copy import deepcopy

import torch
from torch import Tensor
from torch.nn import functional

from cospeech_models.timbre import TimbreNetwork, fit_timbres
from timbre_recipe.materials import Speakers, Stock
from timbre_recipe.studio import Studio


def compare(
    studio: Studio, network: TimbreNetwork, stock: Stock, speakers: Speakers, sentences: int
) -> None:
    """Print each method's SIM and MOS for each speaker."""

    def hear(timbres: Tensor, pitch_hz: Tensor) -> tuple[Tensor, Tensor]:
        torch.manual_seed(1)  # every method gets the same readings
        takes = studio.record(
            timbres.repeat_interleave(sentences, dim=0), pitch_hz.repeat_interleave(sentences)
        )
        embeddings = takes.embeddings.unflatten(0, (-1, sentences)).mean(1)
        return functional.normalize(embeddings), takes.mos.view(-1, sentences).mean(1)

    def report(method: str, timbres: Tensor) -> None:
        embeddings, mos = hear(timbres, speakers.pitch_hz)
        sim = (embeddings * speakers.embeddings).sum(1)
        each = "  ".join(f"{one:.3f} {score:.2f}" for one, score in zip(sim, mos, strict=True))
        print(f"{method:<28} SIM {sim.mean():.3f} MOS {mos.mean():.2f} | {each}")

    nearest = (speakers.embeddings @ stock.embeddings.T).argmax(1)
    report("nearest stock voice", stock.timbres[nearest])
    within = deepcopy(network)
    span = torch.linalg.svd(stock.timbres - network.centre).Vh[: len(stock.timbres) - 1]
    within.spread = network.spread @ span.T @ span
    report("within the stock span", fit_timbres(within, *speakers))
    for weight in (2e-4, 6e-4, 2e-3):
        report(f"prior {weight:g}", fit_timbres(network, *speakers, weight))
