"""Telling people apart by the speaker encoder's embeddings of pieces of their speech.

Two sounds' *likeness* is the mean cosine between a piece of one and a piece of the other. Unlike
the cosine of their means, it does not grow with their lengths, so one threshold serves for all.
"""

import math
from collections.abc import Sequence
from itertools import batched, product
from typing import NamedTuple

import numpy as np

from cospeech_models.body import Floats

SAME = 0.62  # one person's likeness is about 0.70, and two people's 0.45
LEAST_JUDGED_S = 1.0  # a shorter sound can join a person, but cannot show that there is one
LEAST_PERSON_S, _LEAST_TOLD_S = 2.0, 0.8  # the second, if we are told that there is one more
_DOUBT = 0.05  # how far the likeness of one second of speech strays
_CLEAR_CHANGE = 0.54
_LEAST_SIDE = 2  # pieces on each side of a change
_GROUPS = 128  # kept at a time, so that the work grows only as the talk does
_STAYING = 0.03  # in seconds of likeness: what it takes to show that someone else speaks


class Sample(NamedTuple):
    """Some speech."""

    mean: Floats  # [256], of its pieces' unit embeddings
    heard_s: float


def pooled(samples: Sequence[Sample]) -> Sample:
    heard_s = sum(one.heard_s for one in samples)
    total = np.sum([one.mean * one.heard_s for one in samples], axis=0)
    return Sample(total / max(heard_s, 1e-9), heard_s)


def find_changes(pieces: Floats) -> list[int]:
    """Of half-overlapping pieces [pieces, 256], those in whose middle the voice clearly changes."""
    likeness = {
        at: pieces[:at].mean(axis=0) @ pieces[at + 1 :].mean(axis=0)
        for at in range(_LEAST_SIDE, len(pieces) - _LEAST_SIDE)
    }
    if min(likeness.values(), default=1) > _CLEAR_CHANGE:
        return []
    at = min(likeness, key=likeness.__getitem__)
    later = find_changes(pieces[at + 1 :])
    return [*find_changes(pieces[:at]), at, *(at + 1 + one for one in later)]


def find_people(
    samples: Sequence[Sample], known: Sequence[Sample] = (), count: int | None = None
) -> list[Sample]:
    """Those who speak in the samples besides the ``known``: ``count`` of them, if there are."""
    judged = _gathered([one for one in samples if one.heard_s >= LEAST_JUDGED_S])
    people = _distinct(judged, known, SAME, LEAST_PERSON_S)
    if count is None:
        return people
    if len(people) < count:
        # Those who are missing may say only a few words at a time, or else sound like another.
        groups = _gathered([one for one in samples if one.heard_s])
        for same, least_s in product(np.arange(SAME, 1.2, 0.02), (LEAST_PERSON_S, _LEAST_TOLD_S)):
            if len(people := _distinct(groups, known, float(same), least_s)) >= count:
                break
    return _merged(people, math.inf, count) if count else []


def attribute(
    samples: Sequence[Sample],
    people: Sequence[Sample],
    given: Sequence[int | None],
    turns: Sequence[bool],
) -> list[int]:
    """Who speaks each sample, unless that is ``given``. ``turns`` says where someone else starts.

    Where the sound says little, the last speaker goes on, or at a turn the one before them answers.
    """
    centres = np.stack([one.mean / (np.linalg.norm(one.mean) or 1) for one in people])
    unheard = ~centres.any(axis=1)
    last_spoke = np.full(len(people), -1)
    speakers: list[int] = []
    for at, (sample, speaker, is_turn) in enumerate(zip(samples, given, turns, strict=True)):
        if speaker is None:
            # Under a second, an embedding tells more of the words than of the voice.
            weight = sample.heard_s * min(1, sample.heard_s / LEAST_JUDGED_S)
            scores = weight * np.where(unheard, SAME, centres @ sample.mean)
            scores += 1e-6 * last_spoke / len(samples)
            if speakers:
                scores[speakers[-1]] += -_STAYING if is_turn else _STAYING
            speaker = int(scores.argmax())
        speakers.append(speaker)
        last_spoke[speaker] = at
    return speakers


def _gathered(samples: list[Sample]) -> list[Sample]:
    groups: list[Sample] = []
    for batch in batched(samples, _GROUPS, strict=False):
        groups = _merged([*groups, *batch], math.inf, _GROUPS)
    return groups


def _distinct(
    groups: list[Sample], known: Sequence[Sample], same: float, least_s: float
) -> list[Sample]:
    people = [one for one in known if one.heard_s]
    first = len(people)
    for group in sorted(_merged(groups, same, len(groups)), key=lambda one: -one.heard_s):
        if (not people or group.heard_s >= least_s) and all(
            group.mean @ one.mean < same - _doubt(group, one) for one in people
        ):
            people.append(group)
    return people[first:]


def _doubt(one: Sample, other: Sample) -> float:
    """The longer someone talks, the odder their oddest moment, so a brief one must differ more."""
    less_s, more_s = sorted((one.heard_s, other.heard_s))
    return _DOUBT * math.sqrt(math.log1p(more_s / less_s) / less_s)


def _merged(samples: list[Sample], same: float, most: int) -> list[Sample]:
    """Average linkage, until at ``most`` so many are left and no two are the ``same``."""
    if not samples:
        return []
    groups = dict(enumerate(samples))
    means = np.stack([one.mean for one in samples])
    likeness = means @ means.T
    np.fill_diagonal(likeness, -np.inf)
    while len(groups) > most or likeness.max() >= same:
        one, other = divmod(int(likeness.argmax()), len(samples))
        pair = [groups[one], groups.pop(other)]
        row = np.average(likeness[[one, other]], axis=0, weights=[x.heard_s for x in pair])
        likeness[one] = likeness[:, one] = row
        likeness[other] = likeness[:, other] = -np.inf
        groups[one] = pooled(pair)
    return list(groups.values())
