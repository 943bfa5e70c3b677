"""What the training starts from."""

from typing import NamedTuple

from torch import Tensor

FRAMES = 160  # 4 s: every reading is brought to one length, so that any can share a batch


class Readings(NamedTuple):
    sounds: Tensor  # [sentences, phonemes, 512]
    sentence: Tensor  # [n]
    phoneme: Tensor  # [n, frames]: which one each frame belongs to
    melody: Tensor  # [n, 2 * frames]: the pitch over its median
    energy: Tensor  # [n, 2 * frames]
    pitch_hz: Tensor  # [n]: that median


class Stock(NamedTuple):
    timbres: Tensor  # [n, 128]
    pitch_hz: Tensor  # [n]
    embeddings: Tensor  # [n, 256]
    mos: Tensor  # [n]
    language: Tensor  # [n]: a number for each, and 0 for English


class Speakers(NamedTuple):
    embeddings: Tensor  # [n, 256]
    pitch_hz: Tensor  # [n]
