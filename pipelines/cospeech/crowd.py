"""Everyone in view: who comes, who goes, and when a frame needs a fresh look."""

import math

import numpy as np

from cospeech import pictures
from cospeech.blazepose import BlazePose
from cospeech.keypoints import Chunk, Keypoints
from cospeech.pictures import Rgb
from cospeech.trail import LOOK_EVERY_S, Pose, Trail
from cospeech_models.body import body_size, separation
from cospeech_models.shots import find_cuts, may_be_cut

_MAX_PEOPLE = 3
_SEARCH_EVERY_S = 2.0
_SEARCH_AT_CHANGE = 0.04  # a new picture may show new people
_SETTLING_LOOKS = 4  # two a view: after a cut, the square takes a look or two to find the body
_SAME_PERSON_SEPARATION = 0.4
_MIN_RELATIVE_SIZE = 0.5  # anyone smaller, beside the largest in view, is background


class Crowd:
    """New people are searched for now and then, in a picture with the known ones painted out."""

    def __init__(self, crop_px: int | None, take_turns: bool) -> None:
        self._crop_px, self._take_turns = crop_px, take_turns
        self._network = BlazePose()
        self._trails: list[Trail] = []
        self._followed: list[Trail] = []
        self._before: Rgb | None = None
        self._times_s: list[float] = []
        self._changes: list[float] = []  # of the people
        self._picture_changes: list[float] = []
        self._next_search_s = -math.inf
        self._settled_frame = 0

    def follow(self, time_s: float, rgb: Rgb) -> None:
        """Take the next frame."""
        before = rgb if self._before is None else self._before
        self._note_changes(before, rgb)
        self._look(time_s, rgb)
        if time_s >= self._next_search_s:
            self._search(time_s, rgb)
        for trail in self._followed:
            trail.add_frame(before, rgb, self._crop_px)
        self._times_s.append(time_s)
        self._before = rgb

    def keypoints(self, chunk: Chunk) -> Keypoints:
        times_s, changes = np.array(self._times_s), np.array(self._changes, np.float32)
        cuts = find_cuts(np.array(self._changes))
        tracks = tuple(trail.finish(id, times_s, cuts) for id, trail in enumerate(self._trails))
        return Keypoints(chunk, times_s, changes, tracks)

    def _note_changes(self, before: Rgb, rgb: Rgb) -> None:
        changes = (trail.places.change(before, rgb) for trail in self._followed)
        self._changes.append(max(changes, default=0))
        self._picture_changes.append(change := pictures.change(before, rgb))
        is_new = change > _SEARCH_AT_CHANGE and may_be_cut(self._picture_changes)
        if is_new:
            self._next_search_s = -math.inf
        if is_new or may_be_cut(self._changes):
            self._settled_frame = len(self._times_s) + _SETTLING_LOOKS

    def _look(self, time_s: float, rgb: Rgb) -> None:
        settling = len(self._times_s) < self._settled_frame
        known, self._followed = self._followed, []
        for trail in known:
            if not (settling or trail.needs_look(time_s, rgb)) or (
                trail.look(self._network, time_s, rgb, self._take_turns)
                and self._is_another(trail.pose)
            ):
                self._followed.append(trail)
            else:
                self._next_search_s = time_s

    def _search(self, time_s: float, rgb: Rgb) -> None:
        while len(self._followed) < _MAX_PEOPLE:
            rest = pictures.without(rgb, [trail.pose for trail in self._followed])
            square = self._network.find(rest)
            look = square and self._network.look(rest, square)
            if not look or not self._is_another(look.pose):
                break
            self._trails.append(Trail(len(self._times_s), time_s, rgb, look))
            self._followed.append(self._trails[-1])
        self._next_search_s = time_s + (_SEARCH_EVERY_S if self._followed else LOOK_EVERY_S)

    def _is_another(self, pose: Pose) -> bool:
        return all(
            separation(pose, trail.pose) > _SAME_PERSON_SEPARATION
            and body_size(pose) > _MIN_RELATIVE_SIZE * body_size(trail.pose)
            for trail in self._followed
        )
