"""Whose voice a dub is spoken in."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cospeech.errors import MediaError
from cospeech.hearing.speech import find_speech
from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.media.sound import check_sound
from cospeech.options import Options
from cospeech.parallel import sharing_cores
from cospeech.plan import MatchedVoice, Note, Span, Voice
from cospeech.speech.casting import Speaker, nearest_voice, spare_voice
from cospeech.speech.matching import UnmatchableError, match_voice
from cospeech.voice_files import is_voice_file, read_voice

ENOUGH = "5 s or more of clear speech"
MOST_MATCHED = 8  # each takes seconds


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
    name = _name(source)
    if options.voice and is_voice_file(source):
        saved = read_voice(source)
        return Choice(_carrier(saved, name, language), saved, models=("watermark",))
    if options.voice:
        speech = find_speech(source)
    matched = _match(source, speech, bool(options.voice) or media.has_audio)
    if isinstance(matched, MatchedVoice):
        return _matched(matched, name, language)
    cause = f"{name if options.voice else 'The video'} {matched}"
    if options.save_voice:
        raise _unsavable(cause)
    voice = _stand_in(matched.speaker, language, ())
    remedy = f"To match a voice, give {ENOUGH} with --voice."
    return _noted(voice, f"{cause}, so the dub is in {voice.title}. {remedy}", matched.speaker)


def choose_voices(
    options: Options, media: Media, speech: Mapping[str | None, Sequence[Span]], language: Language
) -> dict[str | None, Choice]:
    """A voice for each of several speakers, from their own ``speech``. The main one is first."""
    tried = list(speech.values())[:MOST_MATCHED]
    results = list(sharing_cores(lambda spans: _match(media.path, spans, media.has_audio), tried))
    results += [UnmatchableError(f"has {MOST_MATCHED} people who say more")] * len(speech)
    choices: dict[str | None, Choice] = {}
    taken: list[Voice] = []
    for speaker, matched in zip(speech, results, strict=False):
        if isinstance(matched, MatchedVoice):
            choices[speaker] = _matched(matched, f"{speaker} in {_name(media.path)}", language)
            continue
        is_heard = media.has_audio and len(choices) < MOST_MATCHED
        cause = f"{speaker if is_heard else 'The video'} {matched}"
        if options.save_voice and not choices:
            raise _unsavable(cause)
        taken.append(voice := _stand_in(matched.speaker, language, taken))
        message = f"{cause}, so {speaker}'s lines are in {voice.title}."
        choices[speaker] = _noted(voice, message, matched.speaker)
    return choices


def match_recording(recording: Path) -> MatchedVoice:
    """For a voice that is to be saved."""
    check_sound(recording)
    try:
        return match_voice(recording, find_speech(recording))
    except UnmatchableError as lack:
        raise _unsavable(f"{recording} {lack}") from None


def _unsavable(cause: str) -> MediaError:
    return MediaError(f"{cause}, so there is no voice to save. Give {ENOUGH}.")


def _name(source: Path) -> str:
    return os.fsencode(source.name).decode(errors="replace")  # JSON cannot hold other bytes


def _match(
    source: Path, speech: Sequence[Span], has_sound: bool
) -> MatchedVoice | UnmatchableError:
    try:
        return match_voice(source, speech) if has_sound else UnmatchableError("has no sound")
    except UnmatchableError as lack:
        return lack


def _matched(matched: MatchedVoice, name: str, language: Language) -> Choice:
    return Choice(_carrier(matched, name, language), matched, models=("speaker", "watermark"))


def _carrier(matched: MatchedVoice, name: str, language: Language) -> Voice:
    stock = nearest_voice(matched, language)
    return Voice(name=stock.name, pitch_hz=matched.pitch_hz, matched=name)


def _stand_in(speaker: Speaker | None, language: Language, taken: Sequence[Voice]) -> Voice:
    return nearest_voice(speaker, language, taken) if speaker else spare_voice(language, taken)


def _noted(voice: Voice, message: str, speaker: Speaker | None) -> Choice:
    note = Note(kind="stock_voice", message=message)
    return Choice(voice, notes=(note,), models=("speaker",) if speaker else ())
