"""Train the timbre model, and try it on three `train` speakers of ../shared/data.

Usage: train_timbre.py [TAKES_A_ROUND]

With no argument it follows the recipe of the weights that ship, which one core can manage. With
one it trains in rounds, which wants a GPU and some 10,000 takes a round.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from cospeech.evaluation.judges import _quality_model
from cospeech.hearing.speaker import speaker_encoder
from cospeech.speech.weights import load_kokoro
from cospeech.timbre_model import SHIPPED
from timbre_recipe import few, gathering, rounds, trial
from timbre_recipe.materials import Readings, Speakers, Stock
from timbre_recipe.studio import Studio
from timbre_recipe.vocoder import BatchVocoder

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HELD_OUT = ("advert_f", "pats_lecturer_desk", "winter")  # they choose the search's settings


def main(takes_a_round: int | None) -> None:
    torch.manual_seed(0)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    speech = gathering.training_speech(DATA)
    held_out = gathering.heard([speech.pop(name) for name in HELD_OUT])
    stock = Stock(*(x.to(device) for x in gathering.stock()))
    studio = Studio(
        BatchVocoder(load_kokoro().vocoder.state_dict(), device),
        speaker_encoder().to(device),
        _quality_model(),
        Readings(*(x.to(device) for x in gathering.readings())),
        batch=64 if device.type == "cuda" else 1,
    )
    if takes_a_round:
        rng = np.random.default_rng(0)
        sounds = [one for own in speech.values() for one in gathering.disguises(own, rng)]
        real = Speakers(*(x.to(device) for x in gathering.heard(sounds)))
    torch.backends.cudnn.allow_tf32 = True  # a dub turns it off, to agree with a CPU
    with device:
        if takes_a_round:
            *_, (network, _) = rounds.train(studio, stock, real, takes_a_round)
        else:
            network = few.train(few.record(studio, stock), stock)
        save_file({name: x.half().cpu() for name, x in network.state_dict().items()}, SHIPPED)
        speakers = Speakers(*(x.to(device) for x in held_out))
        trial.compare(studio, network, stock, speakers, sentences=16 if takes_a_round else 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
