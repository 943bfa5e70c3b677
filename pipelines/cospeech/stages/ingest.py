"""Ingest: settle all that is decided once a video, so that what follows can run in any order."""

from dataclasses import dataclass
from pathlib import Path

from cospeech import hub, prosody_model
from cospeech.checking import check
from cospeech.glossary import read_glossary
from cospeech.hearing.speech import find_speech
from cospeech.language import Language, language
from cospeech.lines import ScriptLine, cut_lines
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Span
from cospeech.prosody_model.file import ProsodyModel
from cospeech.script import to_sentences
from cospeech.speech.cast import cast
from cospeech.speech.shelf import Shelf
from cospeech.stages.assemble import Heard
from cospeech.words import find_words


@dataclass(frozen=True)
class Ingested:
    heard: Heard
    lines: tuple[ScriptLine, ...]
    model: ProsodyModel | None  # the one to speak with
    shelf: Shelf | None = None  # holds each line's neutral reading, for one dub

    @property
    def language(self) -> Language:
        return language(self.heard.lang)

    @property
    def speech(self) -> tuple[Span, ...]:
        """Where the original has any."""
        return self.heard.speech


def ingest(media: Media, options: Options, scratch: Path | None = None) -> Ingested:
    """With a ``scratch`` folder, the lines need not be read again when they are spoken."""
    checked = check(media, options)
    glossary = read_glossary(options.glossary) if options.glossary else ()
    speech = find_speech(media.path) if media.has_audio else ()
    words = find_words(media, options, speech, checked)
    sentences = to_sentences(words.script, speech, media.duration_s)
    people = cast(options, media, speech, words.script, sentences, words.language)
    choices, shelf = list(people.choices.values()), Shelf(scratch) if scratch else None
    lines = cut_lines(
        words.to_speak(people.sentences, glossary, media.duration_s),
        words.language,
        choices[0].voice,
        media.duration_s,
        choices[0].matched,
        choices=people.choices,
        glossary=glossary,
        speech=speech,
        shelf=shelf,
    )
    used = ["kokoro", "voices", *(["vad"] if media.has_audio else [])]
    used += [name for choice in choices for name in choice.models]
    heard = Heard(
        lang=words.language.code,
        source_lang=words.source_lang,
        speech=speech,
        models={name: hub.version(name) for name in used} | words.models,
        voices={
            one.voice.matched: one.matched for one in choices if one.voice.matched and one.matched
        },
        notes=tuple(dict.fromkeys(note for choice in choices for note in choice.notes))
        + tuple(words.notes),
        glossary=glossary,
    )
    model = prosody_model.load(options.model) if options.gestures else None
    return Ingested(heard, lines, model, shelf)
