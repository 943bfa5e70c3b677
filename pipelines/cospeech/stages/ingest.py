"""Ingest: settle all that is decided once a video, so that what follows can run in any order."""

from dataclasses import dataclass
from pathlib import Path

from cospeech import hub, prosody_model
from cospeech.checking import check, language_of, no_speech
from cospeech.errors import OptionError
from cospeech.hearing.speech import find_speech
from cospeech.language import Language
from cospeech.lines import ScriptLine, cut_lines
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Note, Span
from cospeech.prosody_model.file import ProsodyModel
from cospeech.script import Script, to_sentences
from cospeech.speech.choice import choose_voice
from cospeech.speech.shelf import Shelf
from cospeech.stages.assemble import Heard


@dataclass(frozen=True)
class Ingested:
    language: Language
    speech: tuple[Span, ...]  # where the original has any
    lines: tuple[ScriptLine, ...]
    models: dict[str, str]  # the versions of the pretrained ones that it used
    model: ProsodyModel | None  # the one to speak with
    notes: tuple[Note, ...] = ()
    shelf: Shelf | None = None  # holds each line's neutral reading, for one dub

    @property
    def heard(self) -> Heard:
        voices = {
            line.voice.matched: line.matched
            for line in self.lines
            if line.voice.matched and line.matched
        }
        return Heard(
            lang=self.language.code,
            speech=self.speech,
            models=self.models,
            voices=voices,
            notes=self.notes,
        )


def ingest(media: Media, options: Options, scratch: Path | None = None) -> Ingested:
    """With a ``scratch`` folder, the lines need not be read again when they are spoken."""
    script, spoken = check(media, options)
    speech = find_speech(media.path) if media.has_audio else ()
    models = ["kokoro", "voices", *(["vad"] if media.has_audio else [])]
    if not script or not spoken:
        script, heard = _transcribe(media, speech, spoken)
        spoken = spoken or language_of(heard, options.voice)
        models.append("whisper-base")
    choice = choose_voice(options, media, speech, spoken)
    sentences = to_sentences(script, speech, media.duration_s)
    shelf = Shelf(scratch) if scratch else None
    lines = cut_lines(sentences, spoken, choice.voice, media.duration_s, choice.matched, shelf)
    model = prosody_model.load(options.model) if options.gestures else None
    versions = {name: hub.version(name) for name in (*models, *choice.models)}
    return Ingested(spoken, speech, lines, versions, model, choice.notes, shelf)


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
