"""Whose voice a dub is spoken in."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cospeech.errors import MediaError
from cospeech.hearing.speech import find_speech
from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.media.sound import check_sound
from cospeech.options import Options
from cospeech.plan import MatchedVoice, Note, Span, Voice
from cospeech.speech.casting import Speaker, nearest_voice
from cospeech.speech.matching import UnmatchableError, match_voice
from cospeech.voice_files import is_voice_file, read_voice

ENOUGH = "5 s or more of clear speech"


@dataclass(frozen=True)
class Choice:
    voice: Voice
    matched: MatchedVoice | None = None
    notes: tuple[Note, ...] = ()
    models: tuple[str, ...] = ()  # the pretrained ones that choosing it took


def choose_voice(
    options: Options, media: Media, speech: Sequence[Span], language: Language
) -> Choice:
    """A stock voice stands in for one that cannot be matched, unless that was to be saved."""
    if isinstance(options.voice, str):
        return Choice(Voice(name=options.voice))
    source = options.voice or media.path
    name = os.fsencode(source.name).decode(errors="replace")  # JSON cannot hold other bytes
    if options.voice and is_voice_file(source):
        saved = read_voice(source)
        return Choice(_carrier(saved, name, language), saved, models=("watermark",))
    if options.voice:
        speech = find_speech(source)
    try:
        if not options.voice and not media.has_audio:
            raise UnmatchableError("has no sound")
        matched = match_voice(source, speech)
    except UnmatchableError as lack:
        cause = f"{name if options.voice else 'The video'} {lack}"
        if options.save_voice:
            raise _unsavable(cause) from None
        return _stand_in(cause, lack.speaker, language)
    return Choice(_carrier(matched, name, language), matched, models=("speaker", "watermark"))


def match_recording(recording: Path) -> MatchedVoice:
    """For a voice that is to be saved."""
    check_sound(recording)
    try:
        return match_voice(recording, find_speech(recording))
    except UnmatchableError as lack:
        raise _unsavable(f"{recording} {lack}") from None


def _unsavable(cause: str) -> MediaError:
    return MediaError(f"{cause}, so there is no voice to save. Give {ENOUGH}.")


def _carrier(matched: MatchedVoice, name: str, language: Language) -> Voice:
    stock = nearest_voice(matched, language)
    return Voice(name=stock.name, pitch_hz=matched.pitch_hz, matched=name)


def _stand_in(cause: str, speaker: Speaker | None, language: Language) -> Choice:
    voice = nearest_voice(speaker, language) if speaker else Voice(name=language.default_voice)
    message = (
        f"{cause}, so the dub is in {voice.title}. To match a voice, give {ENOUGH} with --voice."
    )
    note = Note(kind="stock_voice", message=message)
    return Choice(voice, notes=(note,), models=("speaker",) if speaker else ())
