"""The timing solver: when each part of a line is spoken, so that stresses land on strokes.

A line is a row of marks along its neutral reading: its stressed vowels, and the places where it
could pause. Dynamic programming gives each mark a time on a 10 ms grid. It earns for every stroke
that meets a stressed vowel, and pays for changes of pace, for unusual pauses, for pausing while
the hands move, and for straying from the script's times.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STEP_S = 0.01
SLOWEST, FASTEST = 0.8, 1.25  # speed over the neutral reading's
SHORTEST_PAUSE_S = 0.08
PEAK_LAG_S = 0.035  # the pitch peak's best place, after the apex
PEAK_REACH_S = 0.02  # how far from a vowel's centre the peak can be put
MAX_LAG_S = 0.08

# Costs are in strokes: following one of full salience earns 1.
PIN_REWARD = 100.0  # more than all else, so that a pin is missed only if it is out of reach
PACE_COST = 2.0  # for a second of speech, times the squared log of its rate
PAUSE_COST = 0.25  # for a second more or less than the neutral pause
NEW_PAUSE_COST = 0.3  # for a pause that the neutral reading lacks, at the weakest boundary
RESTLESS_COST = 0.35  # for a second of pause, for each mean hand speed above the mean
DRIFT_COST = 0.12  # for a second between a phrase's start and the script's time for it


@dataclass(frozen=True)
class Stress:
    """The centre of a vowel that may take an accent."""

    at_s: float  # along the neutral reading, with its pauses taken out
    carry: float = 1.0  # how well it carries an accent, from 0 to 1
    stroke: int | None = None  # the one that the user pinned it to, which no other may take


@dataclass(frozen=True)
class Break:
    """A place where the line may pause."""

    at_s: float
    pause_s: float  # as it would like it; 0 if the reading has none here
    strength: float  # 1 between sentences, down to 0.3 before a prepositional phrase
    due_s: float  # when the script has the next word


@dataclass(frozen=True)
class Text:
    marks: tuple[Stress | Break, ...]  # in order
    length_s: float  # of the neutral reading, pauses aside
    # The log of how much longer than neutral it would like to take to each mark, and to the end.
    stretches: tuple[float, ...] = ()


@dataclass(frozen=True)
class Hands:
    apexes_s: Sequence[float] = ()
    saliences: Sequence[float] = ()
    speed: np.ndarray | None = None  # a value every STEP_S from the slot's start


@dataclass(frozen=True)
class Accent:
    mark: int
    stroke: int
    peak_s: float


@dataclass(frozen=True)
class Timing:
    start_s: float
    end_s: float
    reached_s: tuple[float, ...]  # when each mark is reached
    left_s: tuple[float, ...]  # and left: later than that only where the line pauses
    accents: tuple[Accent, ...]
    score: float


def shortest_s(length_s: float, pauses: int, rate: float) -> float:
    """The least time that the solver needs for a line at this rate."""
    return length_s / rate + pauses * SHORTEST_PAUSE_S + 2 * STEP_S


def solve(
    text: Text, start_s: float, end_s: float, hands: Hands, fastest: float = FASTEST
) -> Timing | None:
    """The best timing between ``start_s`` and ``end_s``, or None if the line cannot fit."""
    times_s = start_s + STEP_S * np.arange(int((end_s - start_s) / STEP_S + 1e-6) + 1)
    pinned = {mark.stroke for mark in text.marks if isinstance(mark, Stress)} - {None}
    free = [stroke for stroke in range(len(hands.apexes_s)) if stroke not in pinned]
    rewards: dict[int | None, tuple[np.ndarray, np.ndarray]] = {
        None: _rewards(times_s, hands, free)
    }
    rewards |= {one: _rewards(times_s, hands, [one]) for one in pinned if one is not None}
    restless = _restlessness(len(times_s), hands)
    places = np.array([0, *(mark.at_s for mark in text.marks), text.length_s]) / STEP_S
    # Rounding the running total, not each stretch, keeps the whole line within the limits.
    fewest, usual, most = (
        np.diff(np.round(places / rate)).astype(int) for rate in (fastest, 1, SLOWEST)
    )

    cost = DRIFT_COST * (times_s - start_s)
    moves: list[np.ndarray] = []
    for i, mark in enumerate([*text.marks, None]):
        steps = np.arange(min(fewest[i], usual[i]), max(most[i], usual[i]) + 1)
        pace = np.log(np.maximum(steps, 0.5) / max(usual[i], 0.5))
        pace -= text.stretches[i] if text.stretches else 0
        cost, spoken = _advance(cost, steps, PACE_COST * max(usual[i], 1) * STEP_S * pace**2)
        paused = np.zeros_like(spoken)
        if isinstance(mark, Stress):
            weight = mark.carry if mark.stroke is None else PIN_REWARD
            cost = cost - weight * rewards[mark.stroke][0]
        elif isinstance(mark, Break):
            cost, paused = _advance(cost - restless, *_pauses(mark))
            cost = cost + restless
            if mark.pause_s and hands.speed is not None:
                cost += DRIFT_COST * np.abs(times_s - mark.due_s)
        moves += [spoken, paused]

    path = [int(cost.argmin())]
    if not np.isfinite(cost[path[0]]):
        return None
    for move in reversed(moves):
        path.append(path[-1] - int(move[path[-1]]))
    path.reverse()
    reached, left = path[1:-2:2], path[2:-2:2]
    accents: dict[int, Accent] = {}
    for i, (mark, step) in enumerate(zip(text.marks, reached, strict=True)):
        if isinstance(mark, Stress) and rewards[mark.stroke][0][step] > 0:
            stroke, vowel_s = int(rewards[mark.stroke][1][step]), float(times_s[step])
            best_s = hands.apexes_s[stroke] + PEAK_LAG_S
            peak_s = min(max(best_s, vowel_s - PEAK_REACH_S), vowel_s + PEAK_REACH_S)
            accents.setdefault(stroke, Accent(i, stroke, peak_s))
    return Timing(
        float(times_s[path[0]]),
        float(times_s[path[-1]]),
        tuple(times_s[reached].tolist()),
        tuple(times_s[left].tolist()),
        tuple(accents.values()),
        -float(cost.min()),
    )


def _advance(
    cost: np.ndarray, steps: np.ndarray, prices: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest way to each time by one of ``steps``, and the step that it took."""
    longest = int(steps.max())
    earlier = sliding_window_view(np.concatenate([np.full(longest, np.inf), cost]), longest + 1)
    offers = earlier[:, longest - steps] + prices
    return offers.min(axis=1), steps[offers.argmin(axis=1)]


def _pauses(mark: Break) -> tuple[np.ndarray, np.ndarray]:
    """The lengths that a pause may have here, in steps, and their prices."""
    longest_s = max(mark.pause_s, 0.25 + 2.75 * mark.strength**3)
    steps = np.arange(round(SHORTEST_PAUSE_S / STEP_S), round(longest_s / STEP_S) + 1)
    change_s = steps * STEP_S - mark.pause_s
    prices = PAUSE_COST * np.abs(change_s) / np.where(change_s > 0, 4 * mark.strength**2, 1)
    if mark.pause_s:
        return steps, prices
    return np.append(0, steps), np.append(0, prices + NEW_PAUSE_COST * (1.3 - mark.strength))


def _rewards(
    times_s: np.ndarray, hands: Hands, strokes: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """What a stressed vowel centred at each time earns, and from which stroke."""
    reward, stroke_at = np.zeros(len(times_s)), np.zeros(len(times_s), dtype=int)
    for i in strokes:
        lag_s, salience = times_s - hands.apexes_s[i], hands.saliences[i]
        in_reach = (lag_s >= -PEAK_REACH_S) & (lag_s <= MAX_LAG_S + PEAK_REACH_S)
        earned = in_reach * (0.4 + 0.6 * salience) * (1 - 0.3 * ((lag_s - PEAK_LAG_S) / 0.07) ** 2)
        stroke_at[earned > reward] = i
        reward = np.maximum(reward, earned)
    return reward, stroke_at


def _restlessness(steps: int, hands: Hands) -> np.ndarray:
    """The running cost of pausing: it climbs while the hands move and falls while they rest."""
    if hands.speed is None or not hands.speed.any():
        return np.zeros(steps)
    speed = np.pad(hands.speed[:steps], (0, max(0, steps - len(hands.speed))))
    # The floor keeps the tremor of still hands from counting as movement.
    relative = (speed - speed.mean()) / max(float(speed.mean()), 0.1)
    return RESTLESS_COST * STEP_S * np.cumsum(relative)
