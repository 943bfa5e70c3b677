"""Which of the people in a shot is speaking, moment by moment."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from cospeech.sightings import Sighting
from cospeech_models.body import Floats, separation
from cospeech_models.talking import take_turns

_SAME_PLACE_SEPARATION = 1.0


def of_speakers(sightings: Sequence[Sighting], times_s: Floats) -> Iterator[Sighting]:
    """The parts of one shot's sightings that show whoever has the turn."""
    seats = _seats(sightings)
    if len(seats) == 1:
        yield from seats[0]
        return
    first = min(one.first_frame for one in sightings)
    end = max(one.end_frame for one in sightings)
    evidence = np.zeros((end - first, len(seats)), np.float32)
    for number, seat in enumerate(seats):
        for one in seat:
            evidence[one.first_frame - first : one.end_frame - first, number] = one.speaking
    turns = take_turns(evidence, float(times_s[end - 1] - times_s[first]) / (end - first))
    for number, seat in enumerate(seats):
        for one in seat:
            own = turns[one.first_frame - first : one.end_frame - first] == number
            for start, stop in pairwise([0, *(1 + np.flatnonzero(np.diff(own))), len(own)]):
                if own[start]:
                    yield one.part(int(start), int(stop), times_s)


def _seats(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    """People who are never seen together share a seat. The first has the likeliest speaker."""
    seats: list[list[Sighting]] = []
    for person in sorted(_people(sightings), key=lambda own: -sum(one.prominence for one in own)):
        for seat in seats:
            if not any(_together(one, other) for one in person for other in seat):
                seat += person
                break
        else:
            seats.append(person)
    return seats


def _people(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    """Join each sighting to the person last seen in that place."""
    people: list[list[Sighting]] = []
    for sighting in sorted(sightings, key=lambda one: one.first_frame):
        gaps = [
            math.inf
            if _together(person[-1], sighting)
            else separation(person[-1].last_pose, sighting.first_pose)
            for person in people
        ]
        if min(gaps, default=math.inf) < _SAME_PLACE_SEPARATION:
            people[int(np.argmin(gaps))].append(sighting)
        else:
            people.append([sighting])
    return people


def _together(one: Sighting, other: Sighting) -> bool:
    return one.first_frame < other.end_frame and other.first_frame < one.end_frame
