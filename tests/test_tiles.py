"""The tiled convolution against the plain one."""

import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from cospeech_models.kokoro.tiles import TiledKernel


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sampled_from([3, 7, 11]), st.integers(1, 5), st.integers(1, 9), st.booleans())
def test_it_is_the_plain_convolution(taps, dilation, steps, add):
    random = torch.Generator().manual_seed(steps)
    weight = torch.randn(taps, 6, 4, generator=random)
    kernel = TiledKernel(weight, dilation)
    x = torch.randn(steps * kernel.step + 2 * kernel.reach, 6, generator=random)
    out = torch.full((steps * kernel.step, 4), 1.0 if add else torch.nan)
    kernel(x, out, add)
    plain = functional.conv1d(x.T, weight.permute(2, 1, 0), dilation=dilation).T
    torch.testing.assert_close(out, plain + add, atol=2e-4, rtol=0)
