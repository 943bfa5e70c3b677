"""Curves over time that are 0 all through some spans, and rise to 1 outside them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from cospeech.plan import Span

MIN_ISLAND_S = 1.0  # a shorter stretch between sentences is a breath, and would flutter
_FAR_S = 1e6  # beyond any video

type Stretch = tuple[float, float]


@dataclass(frozen=True)
class Fades:
    times_s: np.ndarray  # of the corners
    values: np.ndarray

    @classmethod
    def around(cls, stretches: Iterable[Stretch], fade_s: float) -> Self:
        """The stretches are in order and apart. A fade takes at most a third of its gap."""
        edges_s = np.array(
            [-2 * _FAR_S, *(time_s for one in stretches for time_s in one), 2 * _FAR_S]
        )
        starts_s, ends_s = edges_s[::2], edges_s[1::2]  # of the gaps
        fades_s = np.minimum(fade_s, (ends_s - starts_s) / 3)
        corners_s = np.stack([starts_s, starts_s + fades_s, ends_s - fades_s, ends_s], axis=1)
        return cls(corners_s.ravel(), np.tile([0.0, 1, 1, 0], len(fades_s)))

    def at(self, times_s: np.ndarray) -> np.ndarray:
        return np.interp(times_s, self.times_s, self.values)

    def depth_s(self, times_s: np.ndarray) -> np.ndarray:
        """How far each time lies inside a stretch."""
        after = np.searchsorted(self.times_s, times_s)
        nearest_s = np.minimum(times_s - self.times_s[after - 1], self.times_s[after] - times_s)
        return np.where(self.at(times_s) == 0, nearest_s, 0)


def joined(spans: Iterable[Span], duration_s: float) -> list[Stretch]:
    """The spans with the short gaps closed: those between them, and those at either end."""
    merged: list[Stretch] = []
    for span in sorted(spans, key=lambda span: span.start_s):
        start_s = -_FAR_S if span.start_s < MIN_ISLAND_S / 2 else span.start_s
        end_s = _FAR_S if span.end_s > duration_s - MIN_ISLAND_S / 2 else span.end_s
        if merged and start_s - merged[-1][1] < MIN_ISLAND_S:
            start_s, earlier_end_s = merged.pop()
            end_s = max(end_s, earlier_end_s)
        merged.append((start_s, end_s))
    return merged
