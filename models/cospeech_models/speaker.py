"""Resemblyzer's speaker encoder (Wan et al., Generalized End-to-End Loss), for 16 kHz sound."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

_WINDOW, _HOP, _BANDS = 400, 160, 40
PIECE_FRAMES, _STEP_FRAMES = 160, 77
_LEAST_COVER = 0.75  # of the last piece, or it is left out
_LEAST_RMS = 10 ** (-30 / 20)
_BATCH = 64


class SpeakerEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_BANDS, 256, num_layers=3, batch_first=True)
        self.linear = nn.Linear(256, 256)

    def forward(self, sound: Tensor) -> Tensor:
        """Sound [samples] to a unit vector [256]: the mean over overlapping pieces of 1.6 s."""
        # The input is power, not its logarithm, so quiet sound is raised to the training level.
        rms = sound.square().mean().sqrt().nan_to_num()
        sound = sound * (_LEAST_RMS / rms.clamp(1e-9, _LEAST_RMS))
        last = (len(sound) / _HOP - _LEAST_COVER * PIECE_FRAMES) // _STEP_FRAMES
        frames = max(0, int(last)) * _STEP_FRAMES + PIECE_FRAMES
        sound = functional.pad(sound, (0, max(0, frames * _HOP - len(sound))))
        return self.embed_mel(mel_power(sound)[:, :frames].T)

    def embed_mel(self, mel: Tensor) -> Tensor:
        """The same from mel power [frames, bands]."""
        return self.embed(mel.unfold(0, PIECE_FRAMES, _STEP_FRAMES).mT)

    def embed(self, pieces: Tensor) -> Tensor:
        """The same from [pieces, PIECE_FRAMES, bands]."""
        return functional.normalize(self.embed_each(pieces).mean(0), dim=0)

    def embed_each(self, pieces: Tensor) -> Tensor:
        """A unit vector for each of them, [pieces, 256]."""
        ends = torch.cat([self.lstm(batch)[1][0][-1] for batch in pieces.split(_BATCH)])
        return functional.normalize(self.linear(ends).relu())


def mel_power(sound: Tensor) -> Tensor:
    """[samples] to [bands, frames], with a frame every 10 ms."""
    window = torch.hann_window(_WINDOW)
    spectrum = torch.stft(
        sound, _WINDOW, _HOP, window=window, pad_mode="constant", return_complex=True
    )
    return mel_filters() @ spectrum.abs().square()


def mel_filters() -> Tensor:
    """Slaney's triangles of equal area [bands, bins]: linear to 1 kHz (15 mel), then not."""
    log_step = math.log(6.4) / 27
    mels = torch.linspace(0, 15 + math.log(8) / log_step, _BANDS + 2)[:, None]
    edges_hz = torch.where(mels < 15, mels * 1000 / 15, 1000 * torch.exp((mels - 15) * log_step))
    low, peak, high = edges_hz[:-2], edges_hz[1:-1], edges_hz[2:]
    bins_hz = torch.linspace(0, 8000, _WINDOW // 2 + 1)
    triangles = torch.minimum((bins_hz - low) / (peak - low), (high - bins_hz) / (high - peak))
    return triangles.relu() * 2 / (high - low)
