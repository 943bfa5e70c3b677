"""From a script's cues to the lines to speak."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from cospeech.errors import ScriptError
from cospeech.plan import Span
from cospeech.script import boundaries
from cospeech.script.cues import Cue, Script
from cospeech.script.speakers import unify
from cospeech.script.spread import CHARS_PER_S, spread
from cospeech.script.words import (
    MAX_GAP_S,
    MAX_LINE_CHARS,
    Word,
    fit,
    is_spoken,
    split_long,
    split_sentences,
    timed_words,
)

UNPUNCTUATED_GAP_S = 0.5
CROWDED = 1.3  # a text's time over what it needs
MAX_WORDS_PER_STOP = 60  # with fewer full stops than this, pauses must end the lines


def to_sentences(script: Script, speech: Sequence[Span], duration_s: float) -> tuple[Cue, ...]:
    """The lines to speak, sorted by start. Only an untimed script needs the speech and duration."""
    script = unify(script)
    cues = [cue for cue in script.cues if is_spoken(cue.text)]
    if not cues:
        raise ScriptError("The script has no words to speak. Give one that has, with --script.")
    turns = script.turns
    lines = _timed(cues, turns) if script.timed else _untimed(cues, turns, speech, duration_s)
    return tuple(sorted((x for x in lines if is_spoken(x.text)), key=lambda line: line.start_s))


def opens_turn(script: Script, sentences: Sequence[Cue]) -> list[bool]:
    """For each of the script's sentences, whether it says that someone else starts there."""

    def opening(cue: Cue) -> tuple[object, ...]:
        words = next(split_sentences(cue_words(cue, cue.end_s)))
        return (cue.start_s, words[0].text) if script.timed else tuple(x.text for x in words[:4])

    openings = set(map(opening, script.turns))
    return [opening(cue) in openings for cue in sentences]


def _untimed(
    paragraphs: list[Cue], turns: frozenset[Cue], speech: Sequence[Span], duration_s: float
) -> Iterator[Cue]:
    speakers, sentences, turn = [], [], 0
    for paragraph in paragraphs:
        turn += paragraph in turns
        for sentence in split_sentences(cue_words(paragraph, 0)):
            for part in split_long(sentence):
                speakers.append((paragraph.speaker, turn))
                sentences.append([word.text for word in part])
    lines: list[tuple[list[Word], tuple[str | None, int]]] = []
    for speaker, parts in zip(speakers, spread(sentences, speech, duration_s), strict=True):
        for part in parts:
            if lines and lines[-1][1] == speaker and _are_crowded(lines[-1][0], part):
                lines[-1][0].extend(part)
            else:
                lines.append((part, speaker))
    return (to_line(words, speaker, has_times=True) for words, (speaker, _) in lines)


def _are_crowded(before: list[Word], after: list[Word]) -> bool:
    """Sentences with little time to spare share a line, so that their break can suit the hands."""
    chars = sum(len(word.text) + 1 for word in (*before, *after)) - 1
    return (
        chars <= MAX_LINE_CHARS
        and after[0].start_s - before[-1].end_s <= MAX_GAP_S
        and after[-1].end_s - before[0].start_s <= CROWDED * chars / CHARS_PER_S
    )


def _timed(cues: list[Cue], turns: frozenset[Cue]) -> Iterator[Cue]:
    distinct = {(cue.text, cue.start_s, cue.end_s): cue for cue in cues}
    cues = sorted(distinct.values(), key=lambda cue: cue.start_s)
    stops = [boundaries.has_stop(text) for cue in cues for text in cue.text.split()]
    punctuated = sum(stops) * MAX_WORDS_PER_STOP >= len(stops)
    runs = [[cues[0]]]
    for previous, cue in pairwise(cues):
        same_speaker = cue not in turns and cue.speaker in (None, runs[-1][0].speaker)
        if same_speaker and _continues(previous, cue, punctuated):
            runs[-1].append(cue)
        else:
            runs.append([cue])
    for run in runs:
        has_times = len(run) > 1 or bool(run[0].word_starts_s)
        for phrase in _split_at_pauses(_joined(run), punctuated):
            # A lone cue's sentences share its time, since nothing says when each one starts.
            for sentence in split_sentences(phrase) if has_times else [phrase]:
                yield from (
                    to_line(part, run[0].speaker, has_times) for part in split_long(sentence)
                )


def _continues(previous: Cue, cue: Cue, punctuated: bool) -> bool:
    last, first = previous.text.split()[-1], cue.text.split()[0]
    is_simultaneous = cue.start_s == previous.start_s
    if is_simultaneous or cue.start_s - previous.end_s > MAX_GAP_S:
        return False
    if boundaries.has_stop(previous.text) and not is_spoken(last):  # « Oui. »
        return first[0].islower()
    kind = boundaries.rank(last, first)
    if kind in (boundaries.NEVER, boundaries.CLAUSE):
        return True
    if kind == boundaries.SENTENCE or boundaries.opens_sentence(first):
        return False
    # Without full stops, a capital is all that marks a new sentence.
    is_new = boundaries.is_capitalised(first) and boundaries.stem(first) != "i"
    return punctuated or bool(cue.word_starts_s) or not is_new


def _joined(run: list[Cue]) -> list[Word]:
    words: list[Word] = []
    limits_s = [*(cue.start_s for cue in run[1:]), float("inf")]
    for cue, limit_s in zip(run, limits_s, strict=True):
        added = cue_words(cue, min(cue.end_s, limit_s))
        # Dots on both sides of a cut between cues say only that the sentence goes on.
        if added[0].text.startswith(boundaries.ELLIPSES):
            added = _undotted(added, 0, added[0].text.lstrip(".…"))
            if words and words[-1].text.endswith(boundaries.ELLIPSES):
                _undotted(words, -1, words[-1].text.rstrip(".…"))
        words += added
    return words


def _undotted(words: list[Word], at: int, text: str) -> list[Word]:
    if text:
        words[at] = words[at]._replace(text=text)
    else:
        del words[at]
    return words


def cue_words(cue: Cue, end_s: float) -> list[Word]:
    texts = cue.text.split()
    end_s = max(end_s, cue.start_s)
    if not cue.word_starts_s:
        return timed_words([piece for text in texts for piece in fit(text)], cue.start_s, end_s)
    words = []
    edges_s = [*(min(time_s, end_s) for time_s in cue.word_starts_s), end_s]
    for text, (start_s, next_s) in zip(texts, pairwise(edges_s), strict=True):
        words += timed_words(fit(text), start_s, min(next_s, start_s + _longest_s(text)))
    return words


def _longest_s(text: str) -> float:
    """Word times give only starts. What is left after a word said slowly is a pause."""
    return 0.25 + 0.06 * len(text) + 0.25 * sum(map(str.isdigit, text))


def _split_at_pauses(words: list[Word], punctuated: bool) -> Iterator[list[Word]]:
    first = 0
    for at, (word, following) in enumerate(pairwise(words), 1):
        pause_s = following.start_s - word.end_s
        # A word or two before a pause is more often a hesitation than a phrase.
        needed_s = UNPUNCTUATED_GAP_S * (1 if at - first > 2 else 2)
        if pause_s > MAX_GAP_S or (
            not punctuated
            and pause_s >= needed_s
            and boundaries.rank(word.text, following.text) != boundaries.NEVER
        ):
            yield words[first:at]
            first = at
    yield words[first:]


def to_line(words: list[Word], speaker: str | None, has_times: bool) -> Cue:
    starts_s = tuple(word.start_s for word in words) if has_times else ()
    text = " ".join(word.text for word in words)
    return Cue(text, words[0].start_s, words[-1].end_s, speaker, starts_s)
