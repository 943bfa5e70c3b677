"""Kokoro's vocoder over a batch, ``[n, channels, frames]``.

The package's takes one utterance, in blocks that suit a CPU, and would leave a GPU idle.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

FFT_SIZE, HOP, STEP_SAMPLES = 20, 5, 300


class BatchVocoder:
    def __init__(self, weights: Mapping[str, Tensor], device: torch.device) -> None:
        self.weights = {
            name: (weight[:, :, 0] if weight.ndim == 4 else weight).float().contiguous().to(device)
            for name, weight in weights.items()
        }
        self.window = torch.hann_window(FFT_SIZE, device=device)

    def __call__(self, sound: Tensor, pitch_hz: Tensor, energy: Tensor, timbre: Tensor) -> Tensor:
        contours = [
            self._conv("pitch_conv", pitch_hz[:, None], stride=2),
            self._conv("energy_conv", energy[:, None], stride=2),
        ]
        x = self._styled("encode", torch.cat([sound, *contours], dim=1), timbre)
        reminder = torch.cat([self._conv("sound_conv", sound), *contours], dim=1)
        for i in range(4):
            x = self._styled(f"decode.{i}", torch.cat([x, reminder], dim=1), timbre)
        source = self._source(pitch_hz)
        for level, (stride, source_stride) in enumerate([(10, 6), (6, 1)]):
            up = self._layer(f"generator.ups.{level}")
            x = functional.conv_transpose1d(functional.leaky_relu(x, 0.1), *up, stride, stride // 2)
            if level == 1:
                x = functional.pad(x, (1, 0), "reflect")
            excitation = self._conv(f"generator.noise_convs.{level}", source, source_stride)
            x += self._snakes(f"generator.noise_res.{level}", excitation, timbre)
            names = [f"generator.resblocks.{3 * level + i}" for i in range(3)]
            first, second, third = (self._snakes(name, x, timbre) for name in names)
            x = (first + second + third) / 3
        magnitude, phase = self._conv("generator.conv_post", functional.leaky_relu(x)).chunk(2, 1)
        spectrum = torch.polar(magnitude.exp(), phase.sin())
        return torch.istft(spectrum, FFT_SIZE, HOP, window=self.window)

    def _layer(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")

    def _conv(self, name: str, x: Tensor, stride: int = 1, dilation: int = 1) -> Tensor:
        weight, bias = self._layer(name)
        padding = (dilation * (weight.shape[2] - 1) + 2 - stride) // 2
        return functional.conv1d(x, weight, bias, stride, padding, dilation)

    def _norm(self, name: str, x: Tensor, timbre: Tensor) -> Tensor:
        gain, shift = functional.linear(timbre, *self._layer(f"{name}.fc"))[..., None].chunk(2, 1)
        variance, mean = torch.var_mean(x, 2, correction=0, keepdim=True)
        scale = (1 + gain) * torch.rsqrt(variance + 1e-5)
        return torch.addcmul(shift - mean * scale, x, scale)

    def _styled(self, name: str, x: Tensor, timbre: Tensor) -> Tensor:
        skip = self._conv(f"{name}.conv1x1", x)
        x = functional.leaky_relu(self._norm(f"{name}.norm1", x, timbre), 0.2)
        if f"{name}.pool.weight" in self.weights:
            x = functional.conv_transpose1d(x, *self._layer(f"{name}.pool"), 2, 1, 1, x.shape[1])
            skip = skip.repeat_interleave(2, dim=2)
        x = self._norm(f"{name}.norm2", self._conv(f"{name}.conv1", x), timbre)
        return (self._conv(f"{name}.conv2", functional.leaky_relu(x, 0.2)) + skip) * 0.5**0.5

    def _snakes(self, name: str, x: Tensor, timbre: Tensor) -> Tensor:
        for i, dilation in enumerate((1, 3, 5)):
            inner = x
            for half, spacing in ((1, dilation), (2, 1)):
                alpha = self.weights[f"{name}.alpha{half}.{i}"][:, None]
                inner = self._norm(f"{name}.adain{half}.{i}", inner, timbre)
                inner.addcdiv_((inner * alpha).sin_().square_(), alpha)
                inner = self._conv(f"{name}.convs{half}.{i}", inner, dilation=spacing)
            x = x + inner
        return x

    def _source(self, pitch_hz: Tensor) -> Tensor:
        turns = (pitch_hz.double() * STEP_SAMPLES / 24_000).cumsum(1)
        turns = functional.interpolate(turns[:, None], scale_factor=STEP_SAMPLES, mode="linear")
        orders = torch.arange(1, 10, device=pitch_hz.device)
        harmonics = 0.1 * torch.sin(2 * torch.pi * turns.mT.frac().float() * orders)
        voiced = (pitch_hz > 10).repeat_interleave(STEP_SAMPLES, dim=1)[..., None]
        noise = torch.randn_like(harmonics)
        parts = torch.where(voiced, harmonics + 0.003 * noise, noise / 30)
        wave = functional.linear(parts, *self._layer("source.mix")).tanh()[..., 0]
        spectrum = torch.stft(wave, FFT_SIZE, HOP, window=self.window, return_complex=True)
        return torch.cat([spectrum.abs(), spectrum.angle()], dim=1)
