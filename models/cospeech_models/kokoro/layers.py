"""The layers that Kokoro's three parts share.

Some layers are written in an unusual form, because in the usual one the order of their sums
depends on the number of threads, and the vocoder makes much of a last bit.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

STYLE_SIZE = 128
BLOCK_FRAMES = 2048  # long signals are worked in blocks that stay in the processor's cache
LEAST_ROWS = 16  # a product of fewer rows is shared among threads in another way


def as_image(x: Tensor) -> Tensor:
    """View ``[frames, channels]`` as a channels-last image, which convolves without a copy."""
    return x[None, None].permute(0, 3, 1, 2)


def on_enough_rows(layer: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """``layer(x)``, for a layer that keeps the length and is not changed by zeros after the end."""
    if len(x) >= LEAST_ROWS:
        return layer(x)
    return layer(functional.pad(x, (0, 0, 0, LEAST_ROWS - len(x))))[: len(x)]


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return on_enough_rows(super().forward, input)


class Conv(nn.Conv2d):
    """A convolution over time. It keeps the length unless it has a stride."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        *,
        dilation: int = 1,
        stride: int = 1,
        bias: bool = True,
    ) -> None:
        padding = (dilation * (kernel - 1) + 2 - stride) // 2
        if kernel == 1:
            dilation = 2  # it spreads nothing, but keeps a lone thread on the library that two use
        super().__init__(
            inputs, outputs, (1, kernel), (1, stride), (0, padding), (1, dilation), bias=bias
        )

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(as_image(input))[0, :, 0].T


class UpConv(nn.ConvTranspose2d):
    """A transposed convolution that makes ``stride`` times as many frames."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int, groups: int = 1):
        padding, extra = (kernel - stride + 1) // 2, (kernel - stride) % 2
        super().__init__(
            inputs, outputs, (1, kernel), (1, stride), (0, padding), (0, extra), groups
        )

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        return super().forward(as_image(input))[0, :, 0].T.contiguous()


class PhasedUpConv(UpConv):
    """The same for a kernel of two strides, as a plain convolution with outputs for each phase."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__(inputs, outputs, 2 * stride, stride)

    def forward(self, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        assert self.bias is not None
        stride = self.stride[1]
        taps = self.weight.unflatten(3, (2, stride)).flip(3)  # [inputs, outputs, 1, 2, phases]
        kernel = taps.permute(4, 1, 2, 3, 0).flatten(0, 1).permute(0, 3, 1, 2)
        image = as_image(functional.pad(input, (0, 0, 1, 1)))
        phases = functional.conv2d(image, kernel, self.bias.repeat(stride))[0, :, 0].T
        return phases.reshape(-1, self.out_channels)[stride // 2 :][: stride * len(input)]


class BiLSTM(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.cell = nn.LSTM(inputs, 256, bidirectional=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.cell(x)[0]


class AdaIN(nn.Module):
    """Normalises each channel over the utterance; the style then sets its scale and mean."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.fc = nn.Linear(STYLE_SIZE, 2 * channels)

    def affine(self, x: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """The scale and the shift, each ``[channels]``, to apply to ``x``."""
        gain, shift = self.fc(style).chunk(2)
        mean = x.mean(0)
        squares = [(block - mean).square_().sum(0) for block in x.split(BLOCK_FRAMES)]
        scale = (1 + gain) * torch.rsqrt(torch.stack(squares).sum(0) / len(x) + 1e-5)
        return scale, shift - mean * scale

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.affine(x, style)
        return torch.addcmul(shift, x, scale)


class StyledBlock(nn.Module):
    """StyleTTS's residual block. With ``upsample`` it doubles the frames."""

    def __init__(self, inputs: int, outputs: int, upsample: bool = False) -> None:
        super().__init__()
        self.norm1, self.conv1 = AdaIN(inputs), Conv(inputs, outputs, 3)
        self.norm2, self.conv2 = AdaIN(outputs), Conv(outputs, outputs, 3)
        self.conv1x1 = Conv(inputs, outputs, 1, bias=False) if inputs != outputs else nn.Identity()
        self.pool = UpConv(inputs, inputs, 3, 2, groups=inputs) if upsample else None

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        skip = self.conv1x1(x)
        x = functional.leaky_relu(self.norm1(x, style), 0.2)
        if self.pool:
            x, skip = self.pool(x), skip.repeat_interleave(2, dim=0)
        x = self.conv2(functional.leaky_relu(self.norm2(self.conv1(x), style), 0.2))
        return (x + skip) * 0.5**0.5
