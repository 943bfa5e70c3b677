"""From lines to whole sentences, and from their translation back to lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import regex

from cospeech.script import Cue, boundaries
from cospeech.script.words import is_spoken, split_long, split_sentences, timed_words

MAX_SENTENCE_CHARS = 480  # the models leave parts out of longer ones
MAX_PAUSE_S = 5.0  # inside a sentence
_TITLE_CHARS = 60
_BREAK_WORTH = 0.06  # of a text's length, for each rank by which a boundary is better


def passages(lines: Sequence[Cue]) -> Iterator[Sequence[Cue]]:
    """Runs of lines that end where a sentence does. Without full stops, each line is its own."""
    first = 0
    while first < len(lines):
        stop, chars = first + 1, len(lines[first].text)
        while stop < len(lines) and _goes_on(lines[stop - 1], lines[stop]):
            stop, chars = stop + 1, chars + len(lines[stop].text)
            if chars > MAX_SENTENCE_CHARS:
                break
        if chars > MAX_SENTENCE_CHARS or not _has_end(lines[stop - 1].text):
            stop = first + 1
        yield lines[first:stop]
        first = stop


def sentences(passage: Sequence[Cue]) -> list[str]:
    """Given two at once, the models often translate only one."""
    text = regex.sub(r"(?<=[。！？][」』”]?)(?=[^\s」』”])", " ", " ".join(x.text for x in passage))
    return [
        " ".join(word.text for word in part)
        for whole in split_sentences(timed_words(text.split(), 0, 0))
        for part in (
            split_long(whole) if sum(len(w.text) for w in whole) > MAX_SENTENCE_CHARS else [whole]
        )
    ]


def share_out(translation: str, passage: Sequence[Cue]) -> Iterator[Cue]:
    """Each line gets a part in proportion to its own text, cut at the best boundary nearby."""
    words = translation.split()
    if sum(map(is_spoken, words)) < 2 * len(passage):
        source = " ".join(line.text for line in passage)
        passage = [replace(passage[0], text=source, end_s=passage[-1].end_s)]
    edges = [0, *accumulate(len(word) + 1 for word in words)]
    shares = list(accumulate(len(line.text) for line in passage))
    cuts = [0]
    for left, share in zip(range(len(passage) - 1, 0, -1), shares, strict=False):
        worth = {
            at: _BREAK_WORTH * boundaries.rank(words[at - 1], words[at])
            - 2 * abs(edges[at] / edges[-1] - share / shares[-1])
            - (not is_spoken(words[at]))
            for at in range(cuts[-1] + 1, len(words) - left + 1)
        }
        cuts.append(max(worth, key=worth.__getitem__))
    for line, (start, end) in zip(passage, pairwise([*cuts, len(words)]), strict=True):
        text = " ".join(words[start:end])
        yield replace(line, text=text, word_starts_s=(), source_text=line.text)


def _has_end(text: str) -> bool:
    return boundaries.has_stop(text) or text.endswith(("؟", "۔", "」"))


def _goes_on(line: Cue, following: Cue) -> bool:
    if line.speaker != following.speaker or following.start_s - line.end_s > MAX_PAUSE_S:
        return False
    if following.start_s <= line.start_s:
        return False
    last, first = line.text.split()[-1], following.text.split()[0]
    if _has_end(line.text):
        return last.endswith(boundaries.ELLIPSES) and first.lstrip(".…")[:1].islower()
    # A title is short and has no full stop, and a capital follows it.
    is_new = boundaries.opens_sentence(first) or (
        len(line.text) <= _TITLE_CHARS and boundaries.is_capitalised(first) and first != "I"
    )
    return not is_new or boundaries.rank(last, first) in (boundaries.NEVER, boundaries.CLAUSE)
