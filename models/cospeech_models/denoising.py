"""Spectral subtraction, for speech that is to be measured rather than heard."""

import torch
from torch import Tensor
from torch.nn import functional

_WINDOW, _HOP = 400, 160
# A tenth of noise's frames are under 0.105 of its mean power. Some of that tenth may be speech.
_QUIET, _MEAN_OVER_QUIET = 0.1, 0.6 / 0.105
_LEAST_SHARE = 0.02


def without_steady_noise(sound: Tensor) -> Tensor:
    """[samples] at 16 kHz to as many. Each bin's quietest frames give the noise."""
    window = torch.hann_window(_WINDOW)
    spectrum = torch.stft(sound, _WINDOW, _HOP, window=window, return_complex=True)
    power = spectrum.abs().square()
    noise = _MEAN_OVER_QUIET * power.quantile(_QUIET, dim=1, keepdim=True)
    nearby = functional.avg_pool2d(power[None], 3, 1, 1, count_include_pad=False)[0]
    gains = (1 - noise / (nearby + 1e-12)).clamp(min=_LEAST_SHARE).sqrt()
    return torch.istft(spectrum * gains, _WINDOW, _HOP, window=window, length=len(sound))
