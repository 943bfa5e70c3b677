"""Who speaks each sentence, and in which voice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cospeech.language import Language
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Span
from cospeech.script import Cue, Script
from cospeech.spans import within
from cospeech.speech.attribution import with_speakers
from cospeech.speech.choice import Choice, choose_voice, choose_voices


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
    one_voice = options.voice is not None or options.speakers == 1
    if not one_voice:
        sentences = with_speakers(options, media, speech, script, sentences)
    shares = _shares(sentences, speech)
    if one_voice or len(shares) == 1:
        return Cast(
            sentences, dict.fromkeys(shares, choose_voice(options, media, speech, language))
        )
    return Cast(sentences, choose_voices(options, media, shares, language))


def _shares(sentences: Sequence[Cue], speech: Sequence[Span]) -> dict[str | None, list[Span]]:
    """Each speaker's part of the speech, the longest first. Without any, the most text is."""
    spans: dict[str | None, list[Span]] = defaultdict(list)
    chars: dict[str | None, int] = defaultdict(int)
    for cue in sentences:
        own = spans[cue.speaker]
        own += within(speech, max(cue.start_s, own[-1].end_s if own else 0), cue.end_s)
        chars[cue.speaker] += len(cue.text)
    order = sorted(spans, key=lambda who: (-sum(x.duration_s for x in spans[who]), -chars[who]))
    return {who: spans[who] for who in order}
