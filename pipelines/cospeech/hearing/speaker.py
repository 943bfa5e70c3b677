"""A voice as a vector. The cosine of two vectors says how alike the voices are."""

from functools import cache

import numpy as np
import torch

from cospeech.hearing import RATE_HZ
from cospeech.hub import fetch
from cospeech_models.speaker import PIECE_FRAMES, SpeakerEncoder, mel_power

PIECE_S = PIECE_FRAMES / 100
RMS = 0.05  # the encoder hears loudness too, so speech is brought to one level

# The checkpoint is in PyTorch's old format, which only a full unpickler opens. Its hash is pinned,
# so the numbers are read where they lie: each run's first byte, and its tensors in order.
_RUNS = {
    6_699: ["linear.bias"],
    7_731: ["linear.weight"],
    269_883: [
        f"lstm.{kind}_{source}_l{layer}"
        for kind in ("weight", "bias")
        for layer in range(3)
        for source in ("ih", "hh")
    ],
}


def embed(sound_16k: np.ndarray) -> np.ndarray:
    """Resemblyzer's embedding: float32 [256], of length 1. Pauses are not cut out first."""
    encoder = speaker_encoder()
    with torch.inference_mode():
        return encoder(torch.tensor(sound_16k, dtype=torch.float32)).numpy()


@torch.inference_mode()
def embed_pieces(sound_16k: np.ndarray) -> np.ndarray:
    """The embeddings [pieces, 256] of pieces that overlap by about half, from end to end."""
    repeated = np.resize(sound_16k, max(len(sound_16k), round(PIECE_S * RATE_HZ)))
    mel = mel_power(torch.tensor(repeated * (RMS / repeated.std()), dtype=torch.float32)).T
    spare = len(mel) - PIECE_FRAMES
    firsts = np.linspace(0, spare, 1 + round(2 * spare / PIECE_FRAMES), dtype=int)
    pieces = torch.stack([mel[first : first + PIECE_FRAMES] for first in firsts])
    return speaker_encoder().embed_each(pieces).numpy()


@cache
@torch.inference_mode(False)  # matching a voice takes gradients through it
def speaker_encoder() -> SpeakerEncoder:
    encoder = SpeakerEncoder()
    weights = encoder.state_dict()
    with (fetch("speaker") / "speaker.pt").open("rb") as checkpoint:
        for first_byte, names in _RUNS.items():
            checkpoint.seek(first_byte)
            for name in names:
                numbers = np.fromfile(checkpoint, "<f4", weights[name].numel())
                weights[name].copy_(torch.from_numpy(numbers).view_as(weights[name]))
    return encoder.requires_grad_(False)
