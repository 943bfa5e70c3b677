"""Kokoro's three steps over NumPy arrays, with the model loaded once a process."""

import json
import threading
from functools import cache

import numpy as np
import torch

from cospeech import hub
from cospeech.device import device
from cospeech.memory import keep_no_kernels
from cospeech.speech.weights import load_kokoro
from cospeech_models.kokoro import Kokoro
from cospeech_models.kokoro.text import Encoding

_loading = threading.Lock()

keep_no_kernels()


@cache
def _load() -> tuple[Kokoro, dict[str, int]]:
    tokenizer = json.loads((hub.fetch("kokoro") / "tokenizer.json").read_bytes())
    return load_kokoro().to(device()), tokenizer["model"]["vocab"]


def _model() -> tuple[Kokoro, dict[str, int]]:
    with _loading:
        return _load()


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device())


def _stretched(encoded: torch.Tensor, frames: np.ndarray) -> torch.Tensor:
    return encoded.repeat_interleave(torch.tensor(frames, device=device()), dim=0)


def symbols(phonemes: str) -> list[int]:
    """Kokoro's number for each phoneme, with a pad at each end."""
    vocabulary = _model()[1]
    return [0, *(vocabulary[symbol] for symbol in phonemes), 0]


@torch.inference_mode()
def encode(phonemes: str, style: np.ndarray, speed: float = 1) -> tuple[Encoding, np.ndarray]:
    """The encoding, and the neutral frames of each phoneme and of the pad at each end."""
    encoding = _model()[0].text(torch.tensor(symbols(phonemes), device=device()), _tensor(style))
    # The leading pad keeps its length, or the first word is swallowed.
    durations = torch.cat([encoding.durations[:1], encoding.durations[1:] / speed])
    return encoding, durations.round().clamp(min=1).long().cpu().numpy()


@torch.inference_mode()
def predict_contours(
    encoding: Encoding, frames: np.ndarray, style: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pitch in Hz and the log energy, two values a frame."""
    pitch_hz, energy = _model()[0].contour(_stretched(encoding.prosody, frames), _tensor(style))
    return pitch_hz.cpu().numpy(), energy.cpu().numpy()


@torch.inference_mode()
def vocode(
    encoding: Encoding,
    frames: np.ndarray,
    pitch_hz: np.ndarray,
    energy: np.ndarray,
    style: np.ndarray,
    seed: int,
) -> np.ndarray:
    sound = _stretched(encoding.sound, frames)
    wave = _model()[0].vocoder(sound, _tensor(pitch_hz), _tensor(energy), _tensor(style), seed)
    return wave.cpu().numpy()
