"""The watermark that every line in a matched voice carries."""

from collections.abc import Iterator
from functools import cache
from itertools import batched
from pathlib import Path

import numpy as np
import torch

from cospeech import hub
from cospeech.media.sound import check_sound, sound_blocks
from cospeech_models.kokoro import RATE_HZ
from cospeech_models.watermark import Watermark

WINDOW_S = 10
LEAST_S = 1.0
SURE = 0.5


@torch.inference_mode()
def marked(sound: np.ndarray) -> np.ndarray:
    return _network().mark(torch.from_numpy(sound)).numpy()


def find_marks(path: Path) -> Iterator[bool]:
    """For each ``WINDOW_S`` of a file's first sound track that has sound, whether it is marked."""
    check_sound(path)
    for seconds in batched(sound_blocks(path, RATE_HZ), WINDOW_S, strict=False):
        sound = np.concatenate(seconds)
        if np.count_nonzero(sound) >= LEAST_S * RATE_HZ:
            yield bool(_network().find(torch.from_numpy(sound)) > SURE)


@cache
def _network() -> Watermark:
    checkpoint = torch.load(hub.fetch("watermark") / "perth.pt", "cpu", weights_only=True)
    return Watermark(checkpoint["model"]).requires_grad_(False)
