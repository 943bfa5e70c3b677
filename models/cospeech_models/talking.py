"""Who talks, by how much their mouth changes its shape."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from cospeech_models.body import EARS, MOUTH, NOSE, SHOULDERS, Floats, body_size, midpoint

_STILL, _TALKING = 0.2, 0.4  # a listener's mouth reads about 0.12, and a talker's 0.4 or more
_HANDS_WEIGHT = 0.3
_STEADY_FRAMES = 9
_LEAST_BODY_PX = 80  # on anyone smaller, the codec can smooth the lips away
_MOST_TURN = 0.12  # the nose's distance from between the ears, in body sizes
# In seconds of talk. A nod or a smile is briefer than the two changes that it would take.
_CHANGE_S = 0.8
_FAVOUR = 0.1
_STEP_FRAMES = 3


def reshaping(before: Floats, after: Floats) -> float:
    """How far two grey pictures differ beyond a slight shift and a change of light, in pixels."""
    down, across = np.gradient((before + after) / 2)
    causes = np.stack([down, across, after, np.ones_like(after)]).reshape(4, -1).astype(float)
    change = (after - before).ravel()
    amounts = np.linalg.solve(causes @ causes.T + 1e-3 * np.eye(4), causes @ change)
    return float((change - amounts @ causes).std() / (np.sqrt(np.mean(down**2 + across**2)) + 0.5))


def speaking(talk: Floats, hand_speed: Floats) -> Floats:
    """The evidence in each frame that someone speaks: their mouth, and less so their hands."""
    mouth = np.interp(talk, (_STILL, _TALKING), (0, 1))
    return mouth + _HANDS_WEIGHT * hand_speed.clip(max=1)


def clearly_quiet(talk: Floats, poses: Floats, height_px: int) -> NDArray[np.bool_]:
    """The frames in which the mouth is still, and would be seen to move if it did."""
    size = body_size(poses)
    turn = np.abs(poses[:, NOSE, 0] - midpoint(poses, EARS)[:, 0]) / size
    facing = (turn < _MOST_TURN) & (poses[:, SHOULDERS[0], 0] > poses[:, SHOULDERS[1], 0])
    in_view = (size * height_px >= _LEAST_BODY_PX) & (midpoint(poses, MOUTH)[:, 1] > 0)
    return facing & in_view & (median_filter(talk, _STEADY_FRAMES) < _STILL)


def take_turns(evidence: Floats, frame_s: float) -> NDArray[np.intp]:
    """Whose turn each frame is, from ``speaking`` [frames, people]. Doubt favours the first."""
    firsts = np.arange(0, len(evidence), _STEP_FRAMES)
    totals = np.add.reduceat(evidence, firsts, dtype=float) * frame_s
    totals[:, 0] += _FAVOUR * _STEP_FRAMES * frame_s
    # Viterbi: each row becomes the best total of any turns that end there with that person.
    for at in range(1, len(totals)):
        totals[at] += np.maximum(totals[at - 1], totals[at - 1].max() - _CHANGE_S)
    turns = totals.argmax(axis=1)
    for at in range(len(totals) - 2, -1, -1):
        if totals[at, turns[at + 1]] >= totals[at, turns[at]] - _CHANGE_S:
            turns[at] = turns[at + 1]
    return turns.repeat(_STEP_FRAMES)[: len(evidence)]
