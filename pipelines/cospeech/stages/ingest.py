"""Ingest: settle all that is decided once a video, so that what follows can run in any order."""

from dataclasses import dataclass
from pathlib import Path

from cospeech import hub, prosody_model
from cospeech.checking import check, language_of, no_speech
from cospeech.errors import MediaError, OptionError
from cospeech.hearing.speech import find_speech
from cospeech.language import Language
from cospeech.lines import ScriptLine, cut_lines
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Span, Voice
from cospeech.prosody_model.file import ProsodyModel
from cospeech.script import Script, to_sentences
from cospeech.speech.casting import Speaker, hear_speaker, nearest_voice


@dataclass(frozen=True)
class Ingested:
    language: Language
    speech: tuple[Span, ...]  # where the original has any
    lines: tuple[ScriptLine, ...]
    models: dict[str, str]  # the versions of the pretrained ones that it used
    model: ProsodyModel | None  # the one to speak with


def ingest(media: Media, options: Options) -> Ingested:
    script, spoken = check(media, options)
    speech = find_speech(media.path) if media.has_audio else ()
    models = ["kokoro", "voices", *(["vad"] if media.has_audio else [])]
    if not script or not spoken:
        script, heard = _transcribe(media, speech, spoken)
        spoken = spoken or language_of(heard, options.voice)
        models.append("whisper-base")
    voice = Voice(name=options.voice if isinstance(options.voice, str) else spoken.default_voice)
    timbre = None
    if speaker := _speaker(options.voice, media, speech):
        voice, timbre = nearest_voice(speaker, spoken), speaker.embedding
        models.append("speaker")
    sentences = to_sentences(script, speech, media.duration_s)
    lines = cut_lines(sentences, spoken, voice, media.duration_s, timbre)
    model = prosody_model.load(options.model) if options.gestures else None
    return Ingested(spoken, speech, lines, {name: hub.version(name) for name in models}, model)


def _transcribe(
    media: Media, speech: tuple[Span, ...], asked: Language | None
) -> tuple[Script, str]:
    from cospeech.hearing.transcribe import transcribe

    transcript = transcribe(media.path, speech) if speech else None
    if not transcript or not transcript.cues:
        raise no_speech(media)
    if asked and asked.iso != transcript.lang:
        raise OptionError(
            f"the video's speech is in {transcript.lang!r}, and cospeech does not translate. "
            f"Give a script in {asked.name} with --script."
        )
    return Script.from_cues(transcript.cues), transcript.lang


def _speaker(asked: str | Path | None, media: Media, speech: tuple[Span, ...]) -> Speaker | None:
    """Whom the voice is to be like, unless it is named."""
    if not isinstance(asked, Path):
        return None if asked else hear_speaker(media.path, speech)
    if speaker := hear_speaker(asked, find_speech(asked)):
        return speaker
    raise MediaError(f"{asked} has no speech to match a voice to. Give a few seconds of talking.")
