"""When each word of a video is said."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cospeech.hearing.speech import find_speech
from cospeech.language import guess_language
from cospeech.media.probe import Media
from cospeech.progress import step, track
from cospeech.script import Cue, Script, to_sentences
from cospeech.script.rolling import SLOW_CHARS_PER_S
from cospeech.script.sentences import cue_words
from cospeech.script.words import Word, share_time, split_long, timed_words

if TYPE_CHECKING:
    from cospeech.hearing.aligner import Aligner

TimedBy = Literal["captions", "alignment", "transcription", "estimate"]

_CUE_SLACK_S = 1.5  # how far outside its cue a word is looked for
_NEAR_S, _FAR_S = 10, 90  # the same for untimed text: first after the last line, then farther


class TimedLine(NamedTuple):
    words: list[Word]
    timed_by: TimedBy


def time_script(media: Media, script: Script) -> list[TimedLine]:
    """The captions' own word times, else the aligner's, else a share of the line's time."""
    if script.word_timed:
        return [TimedLine(words, "captions") for words in _lines(script.cues)]
    cues = script.cues
    if not script.timed:
        speech = find_speech(media.path) if media.has_audio else ()
        cues = to_sentences(script, speech, media.duration_s)
    lines = _lines(cues)
    if not (media.has_audio and _is_english(lines)):
        return [TimedLine(words, "estimate") for words in lines]

    from cospeech.hearing.aligner import Aligner

    aligned = _align(Aligner(media.path, media.duration_s), lines, script.timed)
    timed = list(track("Aligning the words", aligned, len(lines)))
    return timed if script.timed else list(_between_neighbours(timed, media.duration_s))


def time_speech(media: Media) -> list[TimedLine]:
    """The lines of a video that has no script; none if nobody speaks."""
    from cospeech.hearing.transcribe import transcribe

    with step("Transcribing"):
        cues = transcribe(media.path, find_speech(media.path) if media.has_audio else ()).cues
    return [TimedLine(words, "transcription") for words in _lines(cues)]


def force_align(sound: Path, duration_s: float, lines: Sequence[TimedLine]) -> list[TimedLine]:
    """Captions' and Whisper's word times run on through pauses, which would teach a drawl.

    So English is aligned all the same, and a line that is not said there becomes an estimate.
    """
    words = [line.words for line in lines]
    if not (any(x.timed_by in ("captions", "transcription") for x in lines) and _is_english(words)):
        return list(lines)

    from cospeech.hearing.aligner import Aligner

    return list(_align(Aligner(sound, duration_s), words, timed=True))


def _is_english(lines: Sequence[list[Word]]) -> bool:
    return guess_language(" ".join(word.text for line in lines for word in line)) in (None, "en")


def _lines(cues: Sequence[Cue]) -> list[list[Word]]:
    distinct = {(cue.text, cue.start_s, cue.end_s): cue for cue in cues}.values()
    return [part for cue in distinct for part in split_long(cue_words(cue, cue.end_s))]


def _align(aligner: Aligner, lines: Sequence[list[Word]], timed: bool) -> Iterator[TimedLine]:
    heard_s = 0.0
    for words in lines:
        texts, start_s, end_s = [word.text for word in words], words[0].start_s, words[-1].end_s
        if timed:
            # Captions can overlap, so the last line's end does not bar this one's own time.
            earliest_s = max(start_s - _CUE_SLACK_S, min(heard_s, start_s))
            found = aligner.find(texts, earliest_s, end_s + _CUE_SLACK_S)
        else:
            near_s = heard_s + _NEAR_S + len(" ".join(texts)) / SLOW_CHARS_PER_S
            far_s = max(heard_s, start_s - _FAR_S)
            found = aligner.find(texts, heard_s, near_s)
            found = found or aligner.find(texts, far_s, far_s + 2 * _FAR_S)
        heard_s = found[-1].end_s if found else heard_s
        yield TimedLine(found, "alignment") if found else TimedLine(words, "estimate")


def _between_neighbours(lines: list[TimedLine], duration_s: float) -> Iterator[TimedLine]:
    """Untimed lines that were not found keep their order among those that were."""
    runs = [list(run) for _, run in groupby(lines, lambda line: line.timed_by)]
    for at, run in enumerate(runs):
        if run[0].timed_by == "alignment" or len(runs) == 1:
            yield from run
            continue
        start_s = runs[at - 1][-1].words[-1].end_s if at else 0
        end_s = runs[at + 1][0].words[0].start_s if at + 1 < len(runs) else duration_s
        texts = [[word.text for word in line.words] for line in run]
        edges_s = share_time([" ".join(line) for line in texts], start_s, max(start_s, end_s))
        for line, span_s in zip(texts, pairwise(edges_s), strict=True):
            yield TimedLine(timed_words(line, *span_s), "estimate")
