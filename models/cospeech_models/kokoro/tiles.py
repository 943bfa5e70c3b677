"""Convolution with a fraction of the multiplications, by the method of Toom and Cook.

A tile of the signal and the kernel are polynomials, whose product is cheap to take from their
values at a few points. So the channels are mixed once a point instead of once a tap and frame.
On the roots of unity that is overlap-save by DFT; on small real points it is Winograd's method.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


def _circle(count: int) -> list[complex]:
    """Roots of unity. One of each conjugate pair is enough for a real signal."""
    return [1, -1, *np.exp(2j * np.pi * np.arange(1, count // 2) / count)]


# For each kernel's length, besides 0 and infinity. Real points cost least, but more than these
# would lose too many bits.
_POINTS: dict[int, list[complex]] = {3: [1, -1, 2, -2, 0.5, -0.5], 7: _circle(18), 11: _circle(24)}


class Tiling(NamedTuple):
    of_signal: Tensor  # [products, frames + taps - 1]
    of_kernel: Tensor  # [products, taps]
    to_frames: Tensor  # [frames, products]


@cache
def tiling(taps: int, device: torch.device) -> Tiling:
    points = _POINTS[taps]
    span = 2 + sum(2 if point.imag else 1 for point in points)
    frames = span - taps + 1
    at_frames, at_taps = _values(points, frames), _values(points, taps)
    # Frame i is the sum over j of tap j times sample i + j. That settles the signal's transform.
    products = np.einsum("pi,pj->ijp", at_frames, at_taps).reshape(frames * taps, -1)
    samples = np.eye(span)[np.add.outer(np.arange(frames), np.arange(taps)).ravel()]
    matrices = np.linalg.lstsq(products, samples)[0], at_taps, at_frames.T
    return Tiling(*(torch.tensor(one.astype(np.float32, "C"), device=device) for one in matrices))


def _values(points: list[complex], length: int) -> np.ndarray:
    """[products, length]. A complex product takes three real ones, as Gauss showed."""
    rows = [*np.eye(length)[[0, -1]]]
    for point in points:
        powers = np.asarray(point, complex) ** np.arange(length)
        rows += [powers.real, powers.imag, powers.real + powers.imag][: 3 if point.imag else 1]
    return np.stack(rows)


class TiledKernel:
    """A convolution with no bias and no padding."""

    def __init__(self, weight: Tensor, dilation: int) -> None:
        """``weight`` is [taps, inputs, outputs]."""
        self._tiling, self._dilation = tiling(len(weight), weight.device), dilation
        self._weight = torch.tensordot(self._tiling.of_kernel, weight, 1)
        self.reach = dilation * (len(weight) // 2)
        self.step = dilation * len(self._tiling.to_frames)

    def __call__(self, x: Tensor, out: Tensor, add: bool) -> None:
        """From [n · step + 2 · reach, inputs] into, or onto, ``out``: [n · step, outputs]."""
        of_signal, _, to_frames = self._tiling
        frames, products = to_frames.shape
        # A dilated convolution is a plain one on each phase, so the phases lie side by side.
        width = self._dilation * x.shape[1]
        tiles = x.view(-1, width).unfold(0, of_signal.shape[1], frames)  # [count, width, span]
        count = len(tiles)
        values = of_signal @ tiles.permute(2, 0, 1).flatten(1)
        mixed = torch.bmm(values.view(products, -1, x.shape[1]), self._weight)
        mixed = mixed.view(products, count, -1).transpose(0, 1)
        out.view(count, frames, -1).baddbmm_(to_frames.expand(count, -1, -1), mixed, beta=add)
