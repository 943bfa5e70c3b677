"""The difference between two models, with an interval that allows for seeds and for videos."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t as student


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # 95%; None where there is one sample

    @property
    def positive(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


def over_seeds(values: list[float]) -> Estimate:
    mean, seeds = float(np.mean(values)), len(values)
    if seeds == 1:
        return Estimate(mean, None)
    return _estimate(mean, [(np.var(values, ddof=1) / seeds, seeds - 1)])


def perplexity_drop(saved_nats: np.ndarray, words: np.ndarray, video: np.ndarray) -> Estimate:
    """By how many percent perplexity falls, given the nats saved [seeds, lines].

    Lines of one video are alike, so it is the videos that count as independent samples.
    """
    _, group = np.unique(video, return_inverse=True)
    by_seed = saved_nats.sum(1) / words.sum()
    seeds, videos = len(by_seed), int(group.max()) + 1
    saved, counted = np.bincount(group, saved_nats.mean(0)), np.bincount(group, words)
    if videos == 1:
        return Estimate(_percent(by_seed.mean()), None)
    jackknife = (saved.sum() - saved) / (counted.sum() - counted)
    sources = [(jackknife.var() * (videos - 1), videos - 1)]
    if seeds > 1:
        sources.append((by_seed.var(ddof=1) / seeds, seeds - 1))
    nats = _estimate(by_seed.mean(), sources)
    assert nats.interval
    return Estimate(_percent(nats.value), (_percent(nats.interval[0]), _percent(nats.interval[1])))


def _percent(nats: float) -> float:
    return float(-100 * np.expm1(-nats))


def _estimate(mean: float, sources: list[tuple[float, int]]) -> Estimate:
    """Add up (variance, degrees of freedom) pairs by the Welch-Satterthwaite equation."""
    variance = sum(part for part, _ in sources)
    if not variance:
        return Estimate(mean, (mean, mean))
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in sources)
    margin = float(student.ppf(0.975, freedom) * variance**0.5)
    return Estimate(mean, (mean - margin, mean + margin))
