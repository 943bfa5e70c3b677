"""Finding the timbre that makes Kokoro's vocoder sound like a speaker.

The vocoder is too slow to search through. A small network predicts what would be heard of a
timbre, and the search descends through that.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

TIMBRE_SIZE, EMBEDDING_SIZE = 128, 256
LOWEST_HZ, HIGHEST_HZ = 75.0, 300.0  # the pitches that the network has heard
_PRIOR_WEIGHT = 2e-4
_LEAST_MOS = 4.8  # as predicted: what is heard scores about 0.2 less
_MOS_WEIGHT = 2.0
_WIDTH, _BLOCKS = 384, 2
_STEPS, _RATE = 200, 0.1


class TimbreNetwork(nn.Module):
    """From a timbre and a median pitch to the speaker embedding and the MOS of their speech."""

    # The prior: a timbre is ``centre + offset @ spread``, for a standard normal offset.
    centre: Tensor  # [128]
    spread: Tensor  # [128, 128]

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(TIMBRE_SIZE))
        self.register_buffer("spread", torch.eye(TIMBRE_SIZE))
        self.widen = nn.Linear(TIMBRE_SIZE + 1, _WIDTH)
        self.blocks = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH) for _ in range(_BLOCKS))
        self.narrow = nn.Linear(_WIDTH, EMBEDDING_SIZE + 1)

    def forward(self, timbre: Tensor, pitch_hz: Tensor) -> tuple[Tensor, Tensor]:
        """``[n, 128]`` and ``[n]`` to unit vectors ``[n, 256]`` and scores ``[n]``."""
        # The factors bring the inputs near unit size, and give the lone pitch more say.
        octaves = (pitch_hz / 150).log2()[:, None]
        x = self.widen(torch.cat([7 * (timbre - self.centre), 5 * octaves], dim=1))
        for block in self.blocks:
            x = x + block(functional.silu(x))
        heard = self.narrow(functional.silu(x))
        return functional.normalize(heard[:, 1:]), 4.3 + heard[:, 0]


@torch.inference_mode(False)
@torch.enable_grad()
def fit_timbre(network: TimbreNetwork, embedding: Tensor, pitch_hz: float) -> Tensor:
    """The timbre ``[128]`` for a speaker's embedding ``[256]`` and median pitch.

    It is Adam, written out because importing PyTorch's takes longer than the search.
    """
    target = functional.normalize(embedding.float()[None])
    pitch = torch.tensor([float(pitch_hz)]).clamp(LOWEST_HZ, HIGHEST_HZ)
    offset, mean = torch.zeros(2, 1, TIMBRE_SIZE)
    power = torch.zeros(())
    for step in range(1, _STEPS + 1):
        offset = offset.clone().requires_grad_()
        heard, mos = network(network.centre + offset @ network.spread, pitch)
        loss = (
            _PRIOR_WEIGHT * offset.square().sum()
            + _MOS_WEIGHT * (_LEAST_MOS - mos[0]).relu().square()
            - (heard * target).sum()
        )
        (slope,) = torch.autograd.grad(loss, offset)
        mean = mean.lerp(slope, 0.1)
        # One scale for all of a timbre's numbers, so that those with little effect move little.
        power = power.lerp(slope.square().mean(), 0.1)
        rate = _RATE * (1 - step / _STEPS) / (1 - 0.9**step) ** 0.5
        offset = offset.detach() - rate * mean / (power.sqrt() + 1e-12)
    return network.centre + offset[0] @ network.spread
