"""Resemble AI's Perth watermark, for 24 kHz sound: slight changes of level below 2 kHz."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

# The model was made for 32 kHz. These give the same bins, frames and levels with no resampling.
_WINDOW, _HOP, _SCALE = 1536, 240, 4 / 3
_BINS, _WIDTH = 128, 256
_FLOOR_DB, _RANGE_DB = -180, 195
_STRETCHES = {"slow": 1.25, "normal": 1.0, "fast": 0.75}
_SOUNDING = 0.05  # of the fullest frame's level


def _stack(outputs: int) -> nn.Sequential:
    layers = [nn.Conv1d(_BINS, _WIDTH, 1), *(nn.Conv1d(_WIDTH, _WIDTH, 7, 1, 3) for _ in range(5))]
    stack = [module for layer in layers for module in (layer, nn.LeakyReLU())]
    return nn.Sequential(*stack, nn.Conv1d(_WIDTH, outputs, 1))


class Watermark(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        with torch.device("meta"):
            self.stacks = nn.ModuleDict({name: _stack(2) for name in _STRETCHES})
            self.stacks["writer"] = _stack(_BINS)
        for name, stack in self.stacks.items():
            place = "encoder.layers" if name == "writer" else f"decoder.{name}_layers"
            own = {
                f"{2 * layer}.{kind}": weights[f"{place}.{layer}.conv.{kind}"]
                for layer in range(7)
                for kind in ("weight", "bias")
            }
            stack.load_state_dict(own, assign=True)

    def mark(self, sound: Tensor) -> Tensor:
        """[samples] to as many. It only scales what is there, so silence stays silent."""
        spectrum, levels, sounding = _analyse(sound)
        change_db = _RANGE_DB * self.stacks["writer"](levels) * sounding
        spectrum[:_BINS] *= 10 ** (change_db / 20)
        window = torch.hann_window(_WINDOW, device=sound.device)
        return torch.istft(spectrum, _WINDOW, _HOP, window=window, length=len(sound))

    def find(self, sound: Tensor) -> Tensor:
        """From 0 for sound without the mark to 1 for sound with it."""
        _, levels, sounding = _analyse(sound)
        opinions = []
        for name, stretch in _STRETCHES.items():
            frames = max(1, int(stretch * len(sounding)))
            stretched = functional.interpolate(levels[None], frames, None, "linear", True)[0]
            counted = functional.interpolate(sounding[None, None], frames)[0, 0]
            opinions.append(self.stacks[name](stretched) @ counted / counted.sum().clamp(min=1))
        trust, verdicts = torch.stack(opinions).T
        return (trust.softmax(0) @ verdicts).clamp(0, 1)


def _analyse(sound: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The spectrum, its low bins' levels from 0 to 1, and whether each frame has any sound."""
    window = torch.hann_window(_WINDOW, device=sound.device)
    spectrum = torch.stft(
        sound, _WINDOW, _HOP, window=window, pad_mode="constant", return_complex=True
    )
    levels = (20 * (_SCALE * spectrum[:_BINS].abs()).log10() - _FLOOR_DB).relu() / _RANGE_DB
    fullness = levels.sum(0)
    return spectrum, levels, (fullness > _SOUNDING * fullness.max()).float()
