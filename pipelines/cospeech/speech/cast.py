"""Who speaks each sentence, and in which voice."""

from collections.abc import Sequence
from dataclasses import dataclass

from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Span
from cospeech.script import Cue, Script
from cospeech.speech.choice import Choice, choose_voice


@dataclass(frozen=True)
class Cast:
    sentences: Sequence[Cue]  # each with its speaker
    choices: dict[str | None, Choice]  # for every speaker; whoever speaks most comes first


def cast(
    options: Options,
    media: Media,
    speech: Sequence[Span],
    script: Script,
    sentences: Sequence[Cue],
    language: Language,
) -> Cast:
    choice = choose_voice(options, media, speech, language)
    return Cast(sentences, dict.fromkeys((cue.speaker for cue in sentences), choice))
