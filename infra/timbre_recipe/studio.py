"""Rendering timbres in batches, and measuring what is heard."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from cospeech_models.mos import QualityModel
from cospeech_models.speaker import SpeakerEncoder, mel_power
from timbre_recipe.materials import Readings
from timbre_recipe.vocoder import BatchVocoder

HEARING_HZ = 16_000


class Takes(NamedTuple):
    timbres: Tensor  # [n, 128]
    pitch_hz: Tensor  # [n]
    sentence: Tensor  # [n]
    embeddings: Tensor  # [n, 256]
    mos: Tensor  # [n]


class Studio(NamedTuple):
    """Its tensors are on the default device."""

    vocoder: BatchVocoder
    encoder: SpeakerEncoder
    judge: QualityModel
    readings: Readings
    batch: int

    @torch.no_grad()
    def record(self, timbres: Tensor, pitch_hz: Tensor, disguised: bool = False) -> Takes:
        """Each timbre says one sentence, in the manner of a stock voice of about that pitch."""
        parts = []
        for some, hz in zip(timbres.split(self.batch), pitch_hz.split(self.batch), strict=True):
            octaves = (hz[:, None] / self.readings.pitch_hz).log2()
            which = torch.multinomial((-2 * octaves.square()).exp(), 1)[:, 0]
            speed = 2 ** float(0.1 * torch.randn(())) if disguised else 1.0
            sound = self.render(some, hz / speed, which, speed)
            sound = equalised(sound) if disguised else sound
            sentence = self.readings.sentence[which]
            parts.append(Takes(some, hz, sentence, self.embed(sound), self.mos(sound)))
        return joined(parts)

    def render(self, timbres: Tensor, pitch_hz: Tensor, which: Tensor, speed: float = 1) -> Tensor:
        """``[n, samples]`` at 16 kHz. The speed is a tape's: it moves pitch and formants too."""
        read = self.readings
        sound = read.sounds[read.sentence[which, None], read.phoneme[which]].mT
        melody_hz = read.melody[which] * pitch_hz[:, None]
        wave = self.vocoder(sound, melody_hz, read.energy[which], timbres)
        samples = round(wave.shape[1] * HEARING_HZ / 24_000 / speed / 160) * 160
        spectrum = torch.fft.rfft(wave, norm="forward")[:, : samples // 2 + 1]
        # Like soxr, fade out the top of the band.
        fade = (12 * torch.linspace(1, 0, spectrum.shape[1])).clamp(max=1)
        return torch.fft.irfft(spectrum * fade, samples, norm="forward")

    def embed(self, sound: Tensor) -> Tensor:
        """``SpeakerEncoder.forward`` over a batch."""
        rms = sound.square().mean(1, keepdim=True).sqrt()
        mel = mel_power(sound * (10 ** (-30 / 20) / rms).clamp(min=1))
        pieces = functional.pad(mel, (0, 39)).unfold(2, 160, 77).permute(0, 2, 3, 1)
        ends = self.encoder.lstm(pieces.flatten(0, 1))[1][0][-1]
        embeddings = functional.normalize(self.encoder.linear(ends).relu())
        return functional.normalize(embeddings.unflatten(0, (len(sound), -1)).mean(1))

    def mos(self, sound: Tensor) -> Tensor:
        """``QualityModel.forward`` over a batch of sounds that fit in one crop."""
        judge = self.judge
        crop = functional.pad(sound, (0, 122_880 - sound.shape[1]))
        crop = functional.pad(crop / crop.abs().amax(1, keepdim=True), (80, 80), "reflect")
        window = torch.hann_window(320)
        spectrum = torch.stft(crop, 320, 160, window=window, center=False, return_complex=True)
        compressed = spectrum * spectrum.abs().clamp(min=1e-12) ** (0.3 - 1)
        x = judge.cnn(torch.view_as_real(compressed).permute(0, 3, 1, 2)).flatten(1, 2)
        x = judge.linear_proj(judge.norm(judge.norm_input(x)).mT) + judge.pe
        x = judge.norm_trans(judge.transformer_encoder(x).mT).mT
        attention = judge.linear2(judge.linear1(x).relu()).softmax(dim=1)
        return 1 + 4 * judge.linear3((attention * x).sum(dim=1)).sigmoid()[:, 0]


def joined(parts: list[Takes]) -> Takes:
    return Takes(*map(torch.cat, zip(*parts, strict=True)))


def equalised(sound: Tensor) -> Tensor:
    """``[n, samples]``, each through a random smooth filter of a few decibels."""
    spectrum = torch.fft.rfft(sound)
    place = torch.linspace(0, 1, spectrum.shape[1]).sqrt()
    orders = torch.arange(1, 7)
    ripples = torch.cos(torch.pi * orders[:, None] * place)
    gain_db = (3 * torch.randn(len(sound), 6) / orders.sqrt()) @ ripples
    return torch.fft.irfft(spectrum * 10 ** (gain_db / 20), sound.shape[1])
