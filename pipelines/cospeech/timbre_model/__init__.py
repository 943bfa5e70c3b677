"""The weights of the timbre model, which ship in the package."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import safetensors.torch
import torch

from cospeech_models.timbre import TimbreNetwork

SHIPPED = Path(__file__).parent / "weights.safetensors"


@dataclass(frozen=True)
class TimbreModel:
    network: TimbreNetwork
    version: str  # depends on the weights alone


@cache
def load() -> TimbreModel:
    content = SHIPPED.read_bytes()
    # The search needs gradients, which cannot pass weights that were made in inference mode.
    with torch.inference_mode(False):
        network = TimbreNetwork().eval().requires_grad_(False)
        network.load_state_dict(safetensors.torch.load(content))
    return TimbreModel(network, hashlib.sha256(content).hexdigest()[:12])
