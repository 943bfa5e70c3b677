"""Ending a line where the original's voice changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cospeech.script.boundaries import SENTENCE, ends_sentence, rank
from cospeech.script.cues import Cue, Script
from cospeech.script.sentences import cue_words, to_line
from cospeech.script.words import Word, is_spoken

WORD_REACH_S, SENTENCE_REACH_S = 0.8, 2.0  # from a change of voice to a cut
LEAST_TIME_KEPT = 0.7


class Turn(NamedTuple):
    start_s: float
    speaker: int


def hand_over(
    script: Script, sentences: Sequence[Cue], turns: Sequence[Sequence[Turn]], word_timed: bool
) -> list[tuple[Cue, int]]:
    """The lines with their speakers, from each sentence's turns.

    Unless the words' times are real, a line is cut only between sentences. In untimed text, where
    every time is a guess, that cut then moves to the change of voice.
    """
    lines: list[tuple[Cue, int]] = []
    changes: dict[tuple[int, int], list[float]] = defaultdict(list)
    for cue, own in zip(sentences, turns, strict=True):
        lines += _cut(cue, own, word_timed)
        for before, after in pairwise(own):
            changes[before.speaker, after.speaker].append(after.start_s)
    for at in range(0 if script.timed else len(lines) - 1):
        (one, first), (other, second) = lines[at : at + 2]
        if first != second and (times_s := changes[first, second]):
            change_s = times_s[np.abs(np.subtract(times_s, other.start_s)).argmin()]
            moved = _fitted(one, one.start_s, change_s), _fitted(other, change_s, other.end_s)
            if _has_time(moved[0], one) and _has_time(moved[1], other):
                lines[at : at + 2] = zip(moved, (first, second), strict=True)
    return sorted(lines, key=lambda line: line[0].start_s)


def _cut(cue: Cue, turns: Sequence[Turn], word_timed: bool) -> Iterator[tuple[Cue, int]]:
    words, cuts = cue_words(cue, cue.end_s), [0]
    for before, after in pairwise(turns):
        if before.speaker != after.speaker and (
            ranked := list(_places(words, cuts[-1], after.start_s, word_timed))
        ):
            cuts.append(max(ranked)[1])
    parts = [to_line(words[a:b], None, has_times=True) for a, b in pairwise([*cuts, len(words)])]
    if len({_main(turns, part) for part in parts}) == 1:
        parts = [cue]
    return ((part, _main(turns, part)) for part in parts if is_spoken(part.text))


def _places(
    words: list[Word], first: int, change_s: float, word_timed: bool
) -> Iterator[tuple[float, int]]:
    """The words that could open the next line, each after its merit."""
    for at, (last, word) in enumerate(pairwise(words[first:]), first + 1):
        away_s = max(0, last.end_s - change_s, change_s - word.start_s)
        if word_timed and away_s <= WORD_REACH_S:
            kind = rank(last.text, word.text, word.start_s - last.end_s)
            yield kind / SENTENCE - away_s, at
        elif not word_timed and away_s <= SENTENCE_REACH_S and ends_sentence(last.text, word.text):
            yield -away_s, at


def _main(turns: Sequence[Turn], cue: Cue) -> int:
    spoken_s: dict[int, float] = defaultdict(float)
    edges_s = np.clip([*(turn.start_s for turn in turns), cue.end_s], cue.start_s, cue.end_s)
    for turn, length_s in zip(turns, np.diff(edges_s), strict=True):
        spoken_s[turn.speaker] += length_s
    return max(spoken_s, key=spoken_s.__getitem__)


def _fitted(cue: Cue, start_s: float, end_s: float) -> Cue:
    starts_s = np.interp(cue.word_starts_s, (cue.start_s, cue.end_s), (start_s, end_s))
    return replace(cue, start_s=start_s, end_s=end_s, word_starts_s=tuple(starts_s.tolist()))


def _has_time(moved: Cue, cue: Cue) -> bool:
    return moved.end_s - moved.start_s > LEAST_TIME_KEPT * (cue.end_s - cue.start_s)
