"""Whose voice a dub is spoken in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cospeech.hearing.speech import find_speech
from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.plan import MatchedVoice, Note, Span, Voice, reference
from cospeech.speech.casting import Speaker, hear_speaker, nearest_voice
from cospeech.speech.matching import UnmatchableError, match_voice


@dataclass(frozen=True)
class Choice:
    voice: Voice
    matched: MatchedVoice | None = None
    notes: tuple[Note, ...] = ()
    models: tuple[str, ...] = ()  # the pretrained ones that choosing it took


def choose_voice(
    asked: str | Path | None, media: Media, speech: Sequence[Span], language: Language
) -> Choice:
    """``asked`` is a stock voice's name or a file. With neither, the video's speaker is matched."""
    if isinstance(asked, str):
        return Choice(Voice(name=asked))
    source = asked or media.path
    name = reference(source, source.parent)
    if asked:
        speech = find_speech(asked)
    elif not media.has_audio:
        return _stand_in(f"{name} has no sound", None, language)
    try:
        matched = match_voice(source, speech)
    except UnmatchableError as lack:
        return _stand_in(f"{name} {lack}", hear_speaker(source, speech), language)
    return Choice(_carrier(matched, name, language), matched, models=("speaker",))


def _carrier(matched: MatchedVoice, name: str, language: Language) -> Voice:
    stock = nearest_voice(Speaker(matched.pitch_hz, np.array(matched.embedding)), language)
    return Voice(name=stock.name, pitch_hz=matched.pitch_hz, matched=name)


def _stand_in(cause: str, speaker: Speaker | None, language: Language) -> Choice:
    voice = nearest_voice(speaker, language) if speaker else Voice(name=language.default_voice)
    message = (
        f"{cause}, so the dub is in the stock voice {voice.name}. "
        "To match a voice, give 5 s or more of clear speech with --voice."
    )
    note = Note(kind="stock_voice", message=message)
    return Choice(voice, notes=(note,), models=("speaker",) if speaker else ())
