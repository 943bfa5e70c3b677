"""One person, followed by looking at them only when their hands have moved.

The looks are at the frame and at its mirror image in turn. A real stroke shows in both views, and
the network's glitch seldom does.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cospeech import pictures
from cospeech.blazepose import BlazePose, Look
from cospeech.keypoints import Track
from cospeech.pictures import Rgb
from cospeech_models.body import Floats
from cospeech_models.filling import fill

LOOK_EVERY_S = 0.19  # even at rest: just under five frames at 25 fps, or six at 30
_LOOK_AT_TRAVEL = 0.02  # in body sizes
_TALK_FRAMES = 3  # the mouth is compared over this many: about half a syllable

Pose = NDArray[np.float32]


class Trail:
    """A track in the making."""

    def __init__(self, first_frame: int, time_s: float, rgb: Rgb, look: Look) -> None:
        self._first_frame = first_frame
        self._views: tuple[dict[float, Pose], dict[float, Pose]] = {}, {}
        self._talk: list[float] = []
        self._earlier = rgb
        self._crops: list[Rgb] = []
        self._keep(time_s, rgb, look, mirror=False)

    @property
    def pose(self) -> Pose:
        """The last that was seen without the mirror."""
        return next(reversed(self._views[0].values()))

    def needs_look(self, time_s: float, rgb: Rgb) -> bool:
        overdue = time_s - self._looked_s >= LOOK_EVERY_S
        return overdue or self._wrists.travel(rgb) > _LOOK_AT_TRAVEL

    def look(self, network: BlazePose, time_s: float, rgb: Rgb, take_turns: bool) -> bool:
        """Whether the person is still there, which the mirror alone cannot deny."""
        for mirror in (True, False) if self._mirror_next or not take_turns else (False,):
            if look := network.look(rgb, self._square, mirror):
                self._keep(time_s, rgb, look, mirror)
                if take_turns:
                    break
        return look is not None

    def add_frame(self, before: Rgb, rgb: Rgb, crop_px: int | None) -> None:
        if len(self._talk) % _TALK_FRAMES == 0:
            self._earlier = before
        self._talk.append(self._talk[-1] if self._talk else 0)
        if len(self._talk) % _TALK_FRAMES == 0:
            self._talk[-_TALK_FRAMES:] = [self.places.talk(self._earlier, rgb)] * _TALK_FRAMES
        if crop_px:
            self._crops.append(pictures.crop(rgb, self.pose, crop_px))

    def finish(self, id: int, times_s: Floats, cuts: NDArray[np.intp]) -> Track:
        """``times_s`` and ``cuts`` are the whole chunk's. No pose is drawn out across a cut."""
        first, end = self._first_frame, self._first_frame + len(self._talk)
        edges = [first, *cuts[(cuts > first) & (cuts < end)], end]
        views = np.concatenate([self._shot(times_s[a:b]) for a, b in pairwise(edges)])
        crops = np.stack(self._crops) if self._crops else None
        return Track(id, first, views.astype(np.float32), np.array(self._talk, np.float32), crops)

    def _shot(self, times_s: Floats) -> Floats:
        plain, mirror = ({t: view[t] for t in times_s if t in view} for view in self._views)
        filled = [
            fill(np.array(list(view)), np.stack(list(view.values())), times_s)
            for view in (plain or mirror, mirror or plain)
        ]
        return np.stack(filled, axis=1)

    def _keep(self, time_s: float, rgb: Rgb, look: Look, mirror: bool) -> None:
        self._views[mirror][time_s] = look.pose
        self._square, self._looked_s, self._mirror_next = look.square, time_s, not mirror
        self._wrists = pictures.Wrists(rgb, look.pose)
        self.places = pictures.Places(rgb, look.pose)
