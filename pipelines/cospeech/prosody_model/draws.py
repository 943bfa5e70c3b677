"""Random batches of practice lines and of spoken ones."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cospeech.device import device
from cospeech.prosody_model.describe import motion_of
from cospeech.prosody_model.material import Part
from cospeech_models.prosody.inputs import Batch, Text
from cospeech_models.prosody.losses import Truth

TEMPOS, PACES, ROOMS = (0.88, 1.14), (0.8, 1.5), (0.88, 1.35)
SPEAKER_NOISE = 0.03  # about the spread between one person's recordings
LONGEST_SPOKEN = 96  # phonemes; a longer line gives a stretch of itself


def draw_practice(
    part: Part, speakers: np.ndarray, size: int, crops: bool, random: np.random.Generator
) -> tuple[Batch, Tensor]:
    """Texts of about one length, each against a stretch of someone's gestures that has a stroke."""
    near = random.integers(len(part.practice)) + random.integers(-2 * size, 2 * size, size)
    strokes = np.array([len(gestures.strokes) for gestures in part.tracks])
    tracks = random.choice(len(strokes), size, p=strokes / strokes.sum())
    texts, motions = [], []
    for line, number in zip(np.abs(near).clip(max=len(part.practice) - 1), tracks, strict=True):
        text, gestures = part.practice[line].text, part.tracks[number]
        tempo, pace = random.uniform(*TEMPOS), random.uniform(*PACES)
        text = text._replace(length_s=tempo * text.length_s, stresses_s=tempo * text.stresses_s)
        shown_s = float(text.length_s.sum()) * random.uniform(*ROOMS) * pace
        apex_s = gestures.strokes[random.integers(len(gestures.strokes))].apex_s
        start_s = max(0, min(apex_s - random.uniform(0, shown_s), gestures.times_s[-1] - shown_s))
        texts.append(text)
        motions.append(motion_of(gestures, start_s, start_s + shown_s, crops, pace=pace))
    batch = Batch.of(texts, motions, random.integers(2**31, size=size).tolist(), device())
    return batch, _varied(speakers[random.integers(len(speakers), size=size)], random)


def draw_spoken(
    part: Part, size: int, crops: bool, random: np.random.Generator
) -> tuple[Batch, Tensor, Truth]:
    """Each line has a slot that starts with it, and ends up to a quarter later."""
    lengths = np.array([len(one.example.text.symbols) for one in part.spoken])
    chosen = [part.spoken[n] for n in random.choice(len(lengths), size, p=lengths / lengths.sum())]
    texts, motions, truths = [], [], []
    for one in chosen:
        text, truth = one.example.text, one.example.truth
        assert truth
        first = random.integers(max(1, len(text.symbols) - LONGEST_SPOKEN))
        rows = slice(first, first + LONGEST_SPOKEN)
        truth = Truth(*(column[rows] for column in truth))
        start_s = float(truth.starts_s[0])
        end_s = start_s + float(truth.length_s.sum()) * random.uniform(1, 1.25)
        texts.append(Text(*(column[rows] for column in text)))
        motions.append(motion_of(one.gestures, start_s, end_s, crops))
        truths.append(truth._replace(starts_s=truth.starts_s - start_s))
    padded = (pad_sequence(list(rows), True).to(device()) for rows in zip(*truths, strict=True))
    batch = Batch.of(texts, motions, random.integers(2**31, size=size).tolist(), device())
    return batch, _varied(np.array([one.speaker for one in chosen]), random), Truth(*padded)


def _varied(speakers: np.ndarray, random: np.random.Generator) -> Tensor:
    noisy = speakers + random.normal(0, SPEAKER_NOISE, speakers.shape) * (speakers > 0)
    return torch.tensor(noisy, dtype=torch.float32, device=device())
