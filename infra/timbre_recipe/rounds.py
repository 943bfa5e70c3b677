"""Training in rounds: each renders timbres like those that the last round's network finds."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from cospeech_models.timbre import HIGHEST_HZ, LOWEST_HZ, TimbreNetwork, fit_timbres
from timbre_recipe.materials import Speakers, Stock
from timbre_recipe.studio import Studio, Takes, joined

ROUNDS = 5
OUTSIDE = 0.06  # the prior's deviation in the directions that no stock voice takes
EPOCHS, BATCH = 40, 512


def train(
    studio: Studio, stock: Stock, real: Speakers, takes_a_round: int
) -> Iterator[tuple[TimbreNetwork, Takes]]:
    """After each round, the network and all that it has learnt from."""
    disguised = studio.record(*blends(stock, takes_a_round // 8, 0.02), disguised=True)
    synthetic = Speakers(disguised.embeddings, disguised.pitch_hz)
    takes = studio.record(*blends(stock, takes_a_round, 0.12))
    yield (network := learn(takes, stock)), takes
    for _ in range(ROUNDS - 1):
        new = studio.record(*_found(network, _targets(real, synthetic, takes_a_round)))
        with torch.no_grad():
            embeddings, mos = network(new.timbres, new.pitch_hz)
        cosine, error = (embeddings * new.embeddings).sum(1).mean(), (mos - new.mos).abs().mean()
        print(f"unseen takes: cosine {cosine:.3f}, MOS {new.mos.mean():.2f} ± {error:.2f}")
        takes = joined([takes, new])
        yield (network := learn(takes, stock)), takes


def learn(takes: Takes, stock: Stock) -> TimbreNetwork:
    network = TimbreNetwork()
    variances, axes = torch.linalg.eigh(stock.timbres.T.cov())
    network.centre = stock.timbres.mean(0)
    network.spread = ((axes * (variances + OUTSIDE**2).sqrt()) @ axes.T).contiguous()
    # What a sentence adds to every voice is noise here.
    heard = torch.cat([takes.mos[:, None], takes.embeddings], dim=1)
    for sentence in takes.sentence.unique():
        said = takes.sentence == sentence
        heard[said, 0] -= takes.mos[said].mean() - takes.mos.mean()
        heard[said, 1:] -= takes.embeddings[said].mean(0) - takes.embeddings.mean(0)
    heard = heard[finite := heard.isfinite().all(1)]
    timbres, pitch_hz = takes.timbres[finite], takes.pitch_hz[finite]
    steps = max(20, EPOCHS * len(heard) // BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
    for rows in torch.randint(len(heard), (steps, BATCH)):
        embeddings, mos = network(timbres[rows], pitch_hz[rows])
        loss = 0.15 * functional.smooth_l1_loss(mos, heard[rows, 0], beta=0.2)
        loss -= functional.cosine_similarity(embeddings, heard[rows, 1:]).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network.requires_grad_(False)


def blends(stock: Stock, count: int, most_noise: float) -> tuple[Tensor, Tensor]:
    """Timbres from one stock voice to a mean of many, with noise, and pitches near their own."""
    sharpness = 1 + 7 * torch.rand(count, 1)
    shares = (sharpness * torch.randn(count, len(stock.timbres))).softmax(1)
    timbres = shares @ stock.timbres
    noise = torch.randn_like(timbres) + torch.randn_like(shares) @ (
        stock.timbres - stock.timbres.mean(0)
    )
    pitch_hz = 2 ** (shares @ stock.pitch_hz.log2() + 0.3 * torch.randn(count))
    timbres += most_noise * torch.rand(count, 1) * noise / 2**0.5
    return timbres, pitch_hz.clamp(LOWEST_HZ, HIGHEST_HZ)


def _targets(real: Speakers, synthetic: Speakers, count: int) -> Speakers:
    """Real speakers, each moved some way to another, and by the gap between two synthetic ones."""

    def draw(speakers: Speakers) -> Tensor:
        rows = torch.cat([speakers.pitch_hz.log2()[:, None], speakers.embeddings], dim=1)
        return rows[torch.randint(len(rows), (count,))]

    other = torch.where(torch.rand(count, 1) < 0.5, draw(real), draw(synthetic))
    mixed = draw(real).lerp(other, torch.rand(count, 1))
    mixed += 0.6 * torch.rand(count, 1) * (draw(synthetic) - draw(synthetic))
    mixed[:, 1:] += 0.03 * torch.rand(count, 1) * torch.randn(count, 256)
    pitch_hz = 2 ** (mixed[:, 0] + 0.1 * torch.randn(count))
    return Speakers(mixed[:, 1:].relu(), pitch_hz.clamp(LOWEST_HZ, HIGHEST_HZ))


def _found(network: TimbreNetwork, targets: Speakers) -> tuple[Tensor, Tensor]:
    """Timbres near those that the search finds, under priors both looser and tighter than used."""
    count = len(targets.pitch_hz)
    prior_weight = torch.empty(count).uniform_(math.log(7e-5), math.log(2e-3)).exp()
    least_mos = torch.empty(count).uniform_(4.3, 4.8)
    timbres = fit_timbres(network, *targets, prior_weight, least_mos)
    timbres += 0.5 * torch.rand(count, 1) * torch.randn_like(timbres) @ network.spread
    return timbres, targets.pitch_hz
