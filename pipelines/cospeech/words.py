"""The words of a dub: read or transcribed, and translated if they are in another language."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from cospeech import hub
from cospeech.checking import Checked, language_of, no_speech
from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.memory import release_memory
from cospeech.options import Options
from cospeech.plan import Note, Span, Term
from cospeech.script import Cue, Script
from cospeech.translation.choice import Chosen, choose
from cospeech.translation.sources import usual_code, whisper_code

if TYPE_CHECKING:
    from cospeech.translation.network import Network

_keepers: list[bool] = []


@dataclass(frozen=True)
class Words:
    script: Script
    language: Language  # the one to speak
    source_lang: str | None  # the script's, if that is another
    models: dict[str, str]  # the versions of those that found the words, or will translate them
    translator: Chosen | None = None
    notes: list[Note] = field(default_factory=list)  # for the plan; ``to_speak`` adds to them

    def to_speak(
        self, sentences: Sequence[Cue], glossary: Sequence[Term], duration_s: float
    ) -> Sequence[Cue]:
        """The script's sentences, in the language to speak."""
        if not (self.translator and self.source_lang):
            return sentences
        from cospeech.translation.lines import translate

        network = _network(self.translator, self.source_lang, self.language.iso)
        translated, notes = translate(sentences, network, self.language, glossary, duration_s)
        self.notes.extend(notes)
        del network
        if not _keepers:
            _network.cache_clear()
            release_memory()
        return translated


@contextmanager
def keeping_translator() -> Iterator[None]:
    """For many dubs in a row. One alone lets it go, to make room for the vocoder."""
    _keepers.append(True)
    try:
        yield
    finally:
        _keepers.pop()
        _network.cache_clear()


@lru_cache(1)
def _network(chosen: Chosen, source: str, target: str) -> Network:
    from cospeech.translation.network import Network

    return Network(chosen, source, target)


def find_words(media: Media, options: Options, speech: tuple[Span, ...], checked: Checked) -> Words:
    """``checked`` is what ``checking.check`` gave."""
    script, source, models = checked.script, checked.source, {}
    if not script:
        from cospeech.hearing.transcribe import transcribe

        transcript = transcribe(media.path, speech, lang=source and whisper_code(source))
        if not transcript.cues:
            raise no_speech(media)
        script, source = Script.from_cues(transcript.cues), usual_code(transcript.lang)
        models["whisper-base"] = hub.version("whisper-base")
    spoken = checked.spoken or language_of(source, options.voice)
    if not source or source == spoken.iso:
        return Words(script, spoken, None, models)
    chosen = choose(source, spoken.iso, options.translator)
    models[chosen.name] = chosen.version
    return Words(script, spoken, source, models, chosen, _fallback_notes(chosen))


def _fallback_notes(chosen: Chosen) -> list[Note]:
    if not chosen.passed_over:
        return []
    message = (
        f"{' and '.join(chosen.passed_over)} could not be downloaded, so the weaker {chosen.name} "
        f"translated this. To try again, run `cospeech models pull {chosen.passed_over[0]}`."
    )
    return [Note(kind="translation", message=message)]
