"""Fitting a reading to its slot and its strokes: the solver's input and output, in words."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from cospeech.speech.reading import Reading, read
from cospeech_models.slots import SLACK_S, Slot
from cospeech_models.timing import NEW_PAUSE_COST, Break, Hands, Stress, Text, Timing, solve


@dataclass(frozen=True)
class WordAccent:
    word: int
    stroke: int
    peak_s: float


@dataclass(frozen=True, eq=False)
class Delivery:
    """A reading, and when each moment of it is to be heard."""

    reading: Reading
    read_s: np.ndarray  # rising times in the reading, among them each phrase's start and end
    heard_s: np.ndarray  # the same moments in the video
    accents: tuple[WordAccent, ...]
    score: float

    def stretch(self, start_s: float, end_s: float) -> float:
        """How many times as long that part of the reading is to take."""
        heard_s = np.interp([start_s, end_s], self.read_s, self.heard_s)
        return float((heard_s[1] - heard_s[0] + 1e-4) / (end_s - start_s + 1e-4))


def deliver(
    reading: Reading,
    voice: str,
    slot: Slot,
    hands: Hands,
    due_s: Sequence[float],
    propose: Callable[[Reading], Delivery] | None = None,
    pins: Mapping[int, int | None] | None = None,
) -> Delivery:
    """The best delivery within the slot, as near as it can be to what is proposed.

    ``due_s`` is when the script has each word. With no proposal, the neutral pace is the best.
    ``pins`` gives some words the stroke that they must take, or None for no accent.
    """
    fit = partial(_fit, slot=slot, hands=hands, due_s=due_s, pins=pins or {})
    proposal = propose(reading) if propose else None
    kept, _ = fit(reading, proposal, new_pauses=False)
    assert kept, "a slot always holds its line's neutral reading"
    if hands.speed is None:
        return kept
    # A pause changes the words around it, so a line with new pauses is read again with them.
    _, wanted = fit(reading, proposal, new_pauses=True)
    if not wanted:
        return kept
    again = read(reading.tokens, voice, wanted, reading.speed)
    proposal = propose(again) if propose else None
    paused, _ = fit(again, proposal, new_pauses=False)
    price = sum(NEW_PAUSE_COST * (1.3 - reading.tokens[word].boundary) for word in wanted)
    return paused if paused and paused.score - price > kept.score else kept


def _fit(
    reading: Reading,
    proposal: Delivery | None,
    slot: Slot,
    hands: Hands,
    due_s: Sequence[float],
    pins: Mapping[int, int | None],
    new_pauses: bool,
) -> tuple[Delivery | None, Collection[int]]:
    """The solver's delivery, and the words after which it added a pause."""

    def stretch(start_s: float, end_s: float) -> float:
        return proposal.stretch(start_s, end_s) if proposal else 1.0

    marks: list[Stress | Break] = []
    places: list[tuple[int, float, float]] = []  # a mark's word, and its span in the reading
    skipped_s = reading.phrases[0].start_s
    for phrase, pause_s in zip(reading.phrases, (*reading.pauses_s, None), strict=True):
        for word in phrase.words:
            is_last = word == phrase.words[-1]
            end_s = phrase.end_s if is_last else reading.word_starts_s[word + 1]
            vowels = reading.accentable(word)
            if word in pins:
                vowels = () if pins[word] is None else reading.stresses[word][:1]
            for vowel in vowels:
                at_s = min(vowel.at_s, end_s)
                marks.append(Stress(at_s - skipped_s, vowel.carry, pins.get(word)))
                places.append((word, at_s, at_s))
            strength = reading.tokens[word].boundary
            if is_last and pause_s is not None:
                wanted_s = pause_s * stretch(end_s, end_s + pause_s)
                marks.append(Break(end_s - skipped_s, wanted_s, strength, due_s[word + 1]))
                places.append((word, end_s, end_s + pause_s))
                skipped_s += pause_s
            elif new_pauses and strength > 0 and not is_last:
                marks.append(Break(end_s - skipped_s, 0, strength, due_s[word + 1]))
                places.append((word, end_s, end_s))

    first, last = reading.phrases[0].start_s, reading.phrases[-1].end_s
    stops = [(0, first, first), *places, (0, last, last)]
    stretches = [stretch(before[2], after[1]) for before, after in pairwise(stops)]
    text = Text(tuple(marks), reading.length_s, tuple(np.log(stretches).tolist()))
    timing = solve(text, slot.start_s, slot.end_s - SLACK_S, hands, slot.fastest)
    if timing is None:
        return None, ()
    added = [
        word
        for (word, start_s, end_s), reached_s, left_s in zip(
            places, timing.reached_s, timing.left_s, strict=True
        )
        if start_s == end_s and left_s > reached_s
    ]
    return _delivery(reading, places, timing), added


def _delivery(
    reading: Reading, places: Sequence[tuple[int, float, float]], timing: Timing
) -> Delivery:
    read_s = [at_s for _, *span_s in places for at_s in span_s]
    heard_s = np.column_stack([timing.reached_s, timing.left_s]).ravel()
    return Delivery(
        reading,
        np.array([reading.phrases[0].start_s, *read_s, reading.phrases[-1].end_s]),
        np.array([timing.start_s, *heard_s, timing.end_s]),
        tuple(WordAccent(places[a.mark][0], a.stroke, a.peak_s) for a in timing.accents),
        timing.score,
    )
