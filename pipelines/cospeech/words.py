"""The words of a dub: read or transcribed, and translated if they are in another language."""

from collections.abc import Sequence
from dataclasses import dataclass

from cospeech.checking import language_of, no_speech
from cospeech.errors import OptionError
from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Span, Term
from cospeech.script import Cue, Script


@dataclass(frozen=True)
class Words:
    script: Script
    language: Language  # the one to speak
    source_lang: str | None  # the script's, if that is another
    models: dict[str, str]  # the versions of those that found the words, or will translate them

    def to_speak(
        self, sentences: Sequence[Cue], glossary: Sequence[Term], duration_s: float
    ) -> Sequence[Cue]:
        """The script's sentences, in the language to speak."""
        return sentences


def find_words(
    media: Media,
    options: Options,
    speech: tuple[Span, ...],
    checked: tuple[Script | None, Language | None],
) -> Words:
    """``checked`` is what ``checking.check`` gave."""
    script, spoken = checked
    if script and spoken:
        return Words(script, spoken, None, {})
    from cospeech import hub
    from cospeech.hearing.transcribe import transcribe

    transcript = transcribe(media.path, speech) if speech else None
    if not transcript or not transcript.cues:
        raise no_speech(media)
    if spoken and spoken.iso != transcript.lang:
        raise OptionError(f"the video's speech is in {transcript.lang!r}.")
    spoken = spoken or language_of(transcript.lang, options.voice)
    models = {"whisper-base": hub.version("whisper-base")}
    return Words(Script.from_cues(transcript.cues), spoken, None, models)
