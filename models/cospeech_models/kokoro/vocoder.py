"""From timed phonemes, pitch and energy to sound: StyleTTS's decoder, then iSTFTNet."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cospeech_models.kokoro.layers import STYLE_SIZE, Conv, PhasedUpConv, StyledBlock
from cospeech_models.kokoro.snake import SnakeBlock

FFT_SIZE, HOP = 20, 5
BINS = FFT_SIZE // 2 + 1
STEP_SAMPLES = 300  # for each value of pitch
HARMONICS = 9


class Source(nn.Module):
    """The excitation of a neural source-filter model: the pitch's harmonics, and breath."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(HARMONICS, 1)

    def forward(self, pitch_hz: Tensor, seed: int) -> Tensor:
        """``[steps]`` to the excitation's magnitudes and phases, ``[60 * steps + 1, 22]``."""
        # In single precision the phase of a long line is too coarse, and the voice roughens.
        turns = (pitch_hz.double() * STEP_SAMPLES / 24_000).cumsum(0)
        turns = functional.interpolate(turns[None, None], scale_factor=STEP_SAMPLES, mode="linear")
        orders = torch.arange(1, HARMONICS + 1, device=pitch_hz.device)
        harmonics = 0.1 * torch.sin(2 * torch.pi * turns[0, 0].frac().float()[:, None] * orders)
        voiced = (pitch_hz > 10).repeat_interleave(STEP_SAMPLES)[:, None]
        noise = torch.randn(harmonics.shape, generator=torch.Generator().manual_seed(seed))
        noise = noise.to(harmonics.device)
        wave = self.mix(torch.where(voiced, harmonics + 0.003 * noise, noise / 30)).tanh()[:, 0]
        window = torch.hann_window(FFT_SIZE, device=wave.device)
        spectrum = torch.stft(wave, FFT_SIZE, HOP, window=window, return_complex=True).T
        return torch.cat([spectrum.abs(), spectrum.angle()], dim=1)


class Generator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ups = nn.ModuleList([PhasedUpConv(512, 256, 10), PhasedUpConv(256, 128, 6)])
        self.noise_convs = nn.ModuleList(
            [Conv(2 * BINS, 256, 12, stride=6), Conv(2 * BINS, 128, 1)]
        )
        self.noise_res = nn.ModuleList([SnakeBlock(256, 7), SnakeBlock(128, 11)])
        self.resblocks = nn.ModuleList(
            SnakeBlock(channels, kernel) for channels in (256, 128) for kernel in (3, 7, 11)
        )
        self.conv_post = Conv(128, 2 * BINS, 7)

    def forward(self, x: Tensor, source: Tensor, style: Tensor) -> Tensor:
        for level in range(2):
            x = self.ups[level](functional.leaky_relu(x, 0.1))
            if level == 1:
                x = torch.cat([x[1:2], x])  # a centred STFT has one frame more
            x += self.noise_res[level](self.noise_convs[level](source), style)
            first, second, third = self.resblocks[3 * level : 3 * level + 3]
            x = first(x, style).add_(second(x, style)).add_(third(x, style)).div_(3)
        log_magnitude, phase = self.conv_post(functional.leaky_relu(x)).T.split(BINS)
        window = torch.hann_window(FFT_SIZE, device=x.device)
        spectrum = torch.polar(log_magnitude.exp(), phase.sin())
        return torch.istft(spectrum, FFT_SIZE, HOP, window=window)


class Vocoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pitch_conv, self.energy_conv = Conv(1, 1, 3, stride=2), Conv(1, 1, 3, stride=2)
        self.sound_conv = Conv(512, 64, 1)
        self.encode = StyledBlock(512 + 2, 1024)
        self.decode = nn.ModuleList(StyledBlock(1024 + 66, 1024) for _ in range(3))
        self.decode.append(StyledBlock(1024 + 66, 512, upsample=True))
        self.source = Source()
        self.generator = Generator()

    def forward(
        self, sound: Tensor, pitch_hz: Tensor, energy: Tensor, voice: Tensor, seed: int
    ) -> Tensor:
        """From ``[frames, 512]`` and two ``[2 * frames]`` contours to ``[600 * frames]``."""
        timbre = voice[:STYLE_SIZE]
        contours = [self.pitch_conv(pitch_hz[:, None]), self.energy_conv(energy[:, None])]
        x = self.encode(torch.cat([sound, *contours], dim=1), timbre)
        reminder = torch.cat([self.sound_conv(sound), *contours], dim=1)
        for block in self.decode:
            x = block(torch.cat([x, reminder], dim=1), timbre)
        return self.generator(x, self.source(pitch_hz, seed), timbre)
