"""The names that voices are saved under, on one machine or on a cluster."""

import difflib
import unicodedata
from collections.abc import Iterable

from cospeech.errors import VoiceError
from cospeech.speech.voices import stock_voices

MAX_CHARS = 50


def as_name(text: str) -> str | None:
    """The one spelling of a name, or None if no voice could have it. It is safe as a file's."""
    name = unicodedata.normalize("NFC", text.strip().casefold())
    plain = all(char in "_-" or unicodedata.category(char)[0] in "LMN" for char in name)
    return name if plain and name[:1].isalnum() and len(name) <= MAX_CHARS else None


def own_name(text: str) -> str:
    """As ``as_name``, for a voice of the user's own."""
    if not (name := as_name(text)):
        raise VoiceError(
            f"a voice cannot be named {text[:80]!r}. Use up to {MAX_CHARS} letters, digits, "
            "- and _, starting with a letter or a digit."
        )
    if name in stock_voices():
        raise VoiceError(f"{name} is a stock voice's name. Give the name of a voice of your own.")
    return name


def unknown(text: str, saved: Iterable[str]) -> VoiceError:
    near = difflib.get_close_matches(text.lower(), [*saved, *stock_voices()], n=1)
    remedy = f"Did you mean {near[0]}?" if near else "`cospeech voices` lists the names."
    return VoiceError(f"{text!r} is not a stock voice, a saved voice or a file. {remedy}")
