"""The timbre model that ships, and the search through it."""

import pytest
import torch

from cospeech import timbre_model
from cospeech.speech.voices import stock_voices
from cospeech_models.timbre import HIGHEST_HZ, fit_timbre

NAMES = ("af_sarah", "am_onyx", "bf_emma", "bm_george")


def embedding(name):
    return torch.tensor(stock_voices()[name].embedding)


def fitted(name, pitch_hz=None):
    pitch_hz = pitch_hz or stock_voices()[name].pitch_hz
    return fit_timbre(timbre_model.load().network, embedding(name), pitch_hz)


@pytest.mark.parametrize("name", NAMES)
def test_a_fitted_timbre_is_predicted_to_be_clean_and_most_like_its_speaker(name):
    pitch_hz = torch.tensor([stock_voices()[name].pitch_hz])
    heard, mos = timbre_model.load().network(fitted(name)[None], pitch_hz)
    assert max(stock_voices(), key=lambda other: embedding(other).float() @ heard[0]) == name
    assert mos > 4.6


def test_the_search_is_the_same_in_inference_mode():
    expected = fitted("af_sarah")
    timbre_model.load.cache_clear()
    with torch.inference_mode():
        assert torch.equal(fitted("af_sarah"), expected)
    assert expected.shape == (128,)
    assert not expected.requires_grad


def test_a_pitch_beyond_the_training_counts_as_its_edge():
    assert torch.equal(fitted("af_sarah", 440), fitted("af_sarah", HIGHEST_HZ))


def test_an_embedding_like_nobody_gives_a_timbre_of_usual_size():
    network = timbre_model.load().network
    for strange in (torch.zeros(256), torch.ones(256), -embedding("am_onyx")):
        assert fit_timbre(network, strange, 150).norm() < 4  # stock voices reach 2.5


def test_the_card_names_the_version():
    card = timbre_model.SHIPPED.with_name("MODEL_CARD.md").read_text("utf-8")
    assert timbre_model.load().version in card
