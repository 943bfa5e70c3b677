"""Who is speaking, by the statistics of an early wav2vec 2.0 layer. Nothing is fitted to it."""

from functools import cache

import numpy as np
import torch
from transformers import Wav2Vec2Model

from cospeech.hearing.pretrained import load_pretrained


@cache
def _front():
    model = load_pretrained(Wav2Vec2Model, "wav2vec2").cpu()
    model.encoder.layers = model.encoder.layers[:1]
    return model


@torch.inference_mode()
def voiceprint(sound_16k):
    """The mean and the deviation over time of what enters the first transformer layer."""
    sound = torch.tensor((sound_16k - sound_16k.mean()) / sound_16k.std())
    states = _front()(sound[None], output_hidden_states=True).hidden_states[0][0]
    return torch.cat([states.mean(0), states.std(0)]).numpy()


def share_right(trials, known, centre_apart):
    """The share of trials whose nearest known speaker is their own.

    Both are lists of (speaker, recording, voiceprint). A speaker is known by their recordings
    other than the trial's, if they have any. With ``centre_apart`` the trials lose their own mean,
    which takes away what all synthetic speech shares; otherwise they lose the real speech's.
    """
    real, tried = (np.stack([row[2] for row in rows]) for rows in (known, trials))
    tried = (tried - (tried if centre_apart else real).mean(0)) / real.std(0)
    real = (real - real.mean(0)) / real.std(0)
    speakers, recordings = (np.array([row[i] for row in known]) for i in (0, 1))
    right = []
    for (speaker, recording, _), vector in zip(trials, tried, strict=True):
        nearness = {}
        for name in set(speakers):
            others = (speakers == name) & (recordings != recording)
            mean = real[others if others.any() else speakers == name].mean(0)
            nearness[name] = mean @ vector / np.linalg.norm(mean)
        right.append(max(nearness, key=nearness.get) == speaker)
    return np.array(right)
