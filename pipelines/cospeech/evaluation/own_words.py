"""What a clip's speaker really says, and whether the script is that or a new text."""

from dataclasses import dataclass, replace

from cospeech.analysis.word_times import time_script
from cospeech.errors import ScriptError
from cospeech.evaluation import judges
from cospeech.evaluation.subject import Subject
from cospeech.hearing.transcribe import transcribe
from cospeech.lines import cut_lines
from cospeech.script import Cue, Script, read_script, to_sentences
from cospeech.stages.ingest import Ingested

# Whisper gets a third of a poor recording wrong, and nearly all of an unrelated text.
SAME_TEXT_WER = 0.5


@dataclass(frozen=True)
class OwnWords:
    cues: tuple[Cue, ...]  # with each word's time; none if nobody speaks
    lang: str
    heard: str  # Whisper's reading
    script: str | None  # if it is what is said


def own_words(subject: Subject) -> OwnWords:
    """For a clip with a script. One without has been transcribed already."""
    assert subject.options.script
    ingested, lang = subject.ingested, subject.ingested.language.iso
    transcript = transcribe(subject.media.path, ingested.speech)
    heard = " ".join(cue.text for cue in transcript.cues)
    script = " ".join(token.text for line in ingested.lines for token in line.tokens)
    errors, words = judges.word_errors(script, heard, lang)
    if errors >= SAME_TEXT_WER * words:
        return OwnWords(transcript.cues, transcript.lang, heard, None)
    cues = []
    for line in time_script(subject.media, read_script(subject.options.script)):
        texts, starts_s, ends_s = zip(*line.words, strict=True)
        cues.append(Cue(" ".join(texts), starts_s[0], ends_s[-1], word_starts_s=starts_s))
    return OwnWords(tuple(cues), lang, heard, script)


def same_text(subject: Subject, own: OwnWords) -> Ingested:
    """The speaker's words, ready to be spoken in the same voice as the script."""
    ingested, duration_s = subject.ingested, subject.media.duration_s
    if not own.cues:
        raise ScriptError("nobody speaks in it")
    if own.lang != ingested.language.iso:
        raise ScriptError(f"its speech is in {own.lang!r}, and its script is not")
    sentences = to_sentences(Script.from_cues(own.cues), ingested.speech, duration_s)
    first = ingested.lines[0]
    lines = cut_lines(sentences, ingested.language, first.voice, duration_s, first.matched)
    return replace(ingested, lines=lines)
