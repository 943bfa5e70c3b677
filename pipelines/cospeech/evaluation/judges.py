"""The models that judge a finished dub. None of them takes part in making one from a script."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np
import torch
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from cospeech.device import device
from cospeech.extras import extra
from cospeech.hearing.whisper import Whisper
from cospeech.hub import fetch
from cospeech_models.mos import QualityModel

# CLAWS5 tags: nouns, names, lexical verbs, adjectives, adverbs, and numerals. Every use of "be",
# "do" and "have" has a tag of its own, as have "not", particles and question words.
_CONTENT_TAGS = ("NN", "NP0", "VV", "AJ", "AV0", "CRD", "ORD")
# The tagger learnt from text in which "don't" is "do n't", and takes the whole for a noun.
_PIECES = re.compile(
    r"\W*(.*?)(n't|(?<=\bcan)not|'(?:s|m|re|ve|ll|d))?(\W*)", re.IGNORECASE | re.DOTALL
)

_whisper = cache(Whisper)


def hear(sound_16k: np.ndarray, lang: str = "en", model: str = "whisper-base") -> str:
    return _whisper(model).hear(sound_16k, lang)


def word_errors(script: str, heard: str, lang: str = "en") -> tuple[int, int]:
    """Words changed, dropped or added, and the words in the script, after Whisper's normaliser."""
    return _errors(_library("jiwer").process_words, script, heard, lang)


def character_errors(script: str, heard: str, lang: str = "en") -> tuple[int, int]:
    """The same for characters. The space between two words is one."""
    return _errors(_library("jiwer").process_characters, script, heard, lang)


def mos(sound_16k: np.ndarray) -> float:
    """Distill-MOS: a model's estimate of quality, from 1 to 5."""
    model = _quality_model()
    with torch.inference_mode():
        return float(model(torch.tensor(sound_16k, dtype=torch.float32, device=device())))


def content_words(words: Sequence[str]) -> tuple[bool, ...]:
    """For each word of an English sentence, punctuation and all, whether it is a content word."""
    pieces: list[str] = []
    stems: list[int | None] = []  # each word's place among the pieces
    for word in words:
        found = _PIECES.fullmatch(word.replace("’", "'"))
        assert found
        stem, clitic, after = found.groups()
        stems.append(len(pieces) if stem else None)
        pieces += filter(None, (stem, clitic, *re.findall("[,;:.?!]", after)[:1]))
    tags = _tagger().tag_sent(pieces, taglevel=0) if pieces else []
    return tuple(stem is not None and tags[stem].startswith(_CONTENT_TAGS) for stem in stems)


def _errors(align: Callable[..., Any], script: str, heard: str, lang: str) -> tuple[int, int]:
    normalise = _normaliser(lang.lower().partition("-")[0] == "en")
    edits = align(*(" ".join(normalise(x.replace("’", "'")).split()) for x in (script, heard)))
    lost = edits.substitutions + edits.deletions
    return lost + edits.insertions, lost + edits.hits


@cache
def _normaliser(english: bool) -> Callable[[str], str]:
    if not english:
        return _plain
    spellings = (fetch("whisper-base") / "normalizer.json").read_bytes()
    return EnglishTextNormalizer(json.loads(spellings))


def _plain(text: str) -> str:
    """As Whisper's basic normaliser, but keeping marks: without its vowels Hindi falls to bits."""
    letters = unicodedata.normalize("NFKC", text).lower()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters)


@cache
def _quality_model() -> QualityModel:
    checkpoint = torch.load(fetch("mos") / "mos.pt", map_location="cpu", weights_only=True)
    return QualityModel(checkpoint["model"]).to(device())


@cache
def _tagger() -> Any:
    tagger = _library("HanTa.HanoverTagger").HanoverTagger
    # Given a bare name, HanTa would unpickle a file of that name from the working directory.
    return tagger(str(files("HanTa") / "morphmodel_en.pgz"))


def _library(module: str) -> ModuleType:
    with extra("evaluate", "evaluation"):
        return import_module(module)
