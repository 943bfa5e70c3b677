"""The generator's residual block, which is nine tenths of Kokoro's arithmetic."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from cospeech_models.kokoro.layers import BLOCK_FRAMES, AdaIN, Conv
from cospeech_models.kokoro.tiles import TiledKernel


class SnakeBlock(nn.Module):
    """HiFi-GAN's residual block, with styled norms and the periodic Snake activation.

    Its kernels are transformed at the first call, so the weights must be final by then.
    """

    def __init__(self, channels: int, kernel: int) -> None:
        super().__init__()
        self.convs1 = nn.ModuleList(Conv(channels, channels, kernel, dilation=d) for d in (1, 3, 5))
        self.convs2 = nn.ModuleList(Conv(channels, channels, kernel) for _ in range(3))
        self.adain1 = nn.ModuleList(AdaIN(channels) for _ in range(3))
        self.adain2 = nn.ModuleList(AdaIN(channels) for _ in range(3))
        self.alpha1 = nn.ParameterList(torch.ones(channels) for _ in range(3))
        self.alpha2 = nn.ParameterList(torch.ones(channels) for _ in range(3))

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        frames = len(x)
        x = functional.pad(x, (0, 0, 0, max(first.kernel.step for first, _ in self._pairs)))
        inner = torch.empty_like(x)
        for first, second in self._pairs:
            first.run(x[:frames], style, inner, add=False)
            second.run(inner[:frames], style, x, add=True)
        # Each norm takes away the biases before it, so only the residual's are left to add.
        return x[:frames].add_(sum(second.bias for _, second in self._pairs))

    @cached_property
    def _pairs(self) -> list[tuple[_Layer, _Layer]]:
        firsts = map(_Layer, self.adain1, self.alpha1, self.convs1, strict=True)
        seconds = map(_Layer, self.adain2, self.alpha2, self.convs2, strict=True)
        return list(zip(firsts, seconds, strict=True))


class _Layer:
    """Norm, Snake and convolution. Snake is (ax + sin² ax) / a: its a's go into the other two."""

    def __init__(self, norm: Any, alpha: Tensor, conv: Any) -> None:
        self.norm, self.alpha, self.bias = norm, alpha, conv.bias
        weight = conv.weight[:, :, 0].permute(2, 1, 0) / alpha[:, None]
        self.kernel = TiledKernel(weight, conv.dilation[1])

    def run(self, x: Tensor, style: Tensor, out: Tensor, add: bool) -> None:
        """``out`` needs room for a last step that passes the end of ``x``."""
        scale, shift = (self.alpha * one for one in self.norm.affine(x, style))
        step, reach = self.kernel.step, self.kernel.reach
        steps = -(-len(x) // step)
        blocks = -(-len(x) // BLOCK_FRAMES) if x.is_cpu else 1
        for start, stop in pairwise(step * (steps * i // blocks) for i in range(blocks + 1)):
            padded = x.new_empty(stop - start + 2 * reach, x.shape[1])
            before, inside = max(0, reach - start), x[max(0, start - reach) : stop + reach]
            after = before + len(inside)
            padded[:before], padded[after:] = 0, 0
            normed = torch.addcmul(shift, inside, scale, out=padded[before:after])
            sine = normed.sin()
            normed.addcmul_(sine, sine)
            self.kernel(padded, out[start:stop], add)
