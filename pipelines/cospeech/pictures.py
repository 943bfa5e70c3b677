"""The few things that the pose stage reads from pixels, or does to them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cospeech_models.body import (
    EARS,
    GLIMPSE,
    HIPS,
    MOUTH,
    NOSE,
    SHOULDERS,
    WRISTS,
    Floats,
    body_size,
    midpoint,
)
from cospeech_models.landmarks import Square
from cospeech_models.talking import reshaping

Rgb = NDArray[np.uint8]

_SAMPLES_A_SIDE = 48
_CODEC_NOISE = 16  # of 255
_WRIST_SIDE, _WRIST_PX, _FLOW_WINDOW_PX = 1.3, 64, 9  # the side is in body sizes
_MOUTH_SIDE, _MOUTH_PX, _NOD_PX = 0.4, 40, 8  # the last is a margin, in which it is searched for
_MIN_GLIMPSE = 0.3  # under the bar for a seen wrist, so that one coming into view is watched


def change(before: Rgb, after: Rgb) -> float:
    """Two pictures' mean difference beyond noise, from 0 to 1, on a lattice of pixels."""
    if not after.size:
        return 0
    size = [n // max(1, n // _SAMPLES_A_SIDE) for n in after.shape[1::-1]]
    one, other = (cv2.resize(rgb, size, interpolation=cv2.INTER_NEAREST) for rgb in (before, after))
    noise = np.array([_CODEC_NOISE] * 3 + [0], np.float64)
    beyond = cv2.subtract(cv2.absdiff(one, other), noise)
    return sum(cv2.mean(beyond)) / (3 * 255)


class Places:
    """Where a person's mouth, head and hands were in a frame, to compare later frames there."""

    def __init__(self, rgb: Rgb, pose: Floats) -> None:
        size = body_size(pose)
        self._ends = [_window(rgb, at, 0.3 * size) for at in pose[[NOSE, *WRISTS], :2]]
        self._mouth = _window(rgb, midpoint(pose, MOUTH), _MOUTH_SIDE / 2 * size)

    def change(self, before: Rgb, after: Rgb) -> float:
        """The change at the head and the hands, which a new slide or caption leaves alone."""
        return sum(change(before[end], after[end]) for end in self._ends) / len(self._ends)

    def talk(self, before: Rgb, after: Rgb) -> float:
        """How much the mouth changed its shape. A nod only moves it, which does not count."""
        if not after[self._mouth].size:
            return 0
        was, now = _grey_mouth(before[self._mouth]), _grey_mouth(after[self._mouth])
        now = now[_NOD_PX:-_NOD_PX, _NOD_PX:-_NOD_PX]
        left, top = cv2.minMaxLoc(cv2.matchTemplate(was, now, cv2.TM_SQDIFF))[2]
        return reshaping(was[top : top + len(now), left : left + len(now)], now)


def _grey_mouth(rgb: Rgb) -> Floats:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, (_MOUTH_PX, _MOUTH_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0), np.float32)


class Wrists:
    """How the wrists in view looked in one frame."""

    def __init__(self, rgb: Rgb, pose: Floats) -> None:
        side = _WRIST_SIDE * float(body_size(pose))
        seen = (wrist for wrist in pose[WRISTS] if wrist[GLIMPSE] > _MIN_GLIMPSE)
        squares = (Square.upright(wrist[:2], side) for wrist in seen)
        self._patches = [(square, self._patch(rgb, square)) for square in squares]

    def travel(self, rgb: Rgb) -> float:
        """How far the faster has gone since, in body sizes, by optical flow."""
        middle = np.full((1, 2), _WRIST_PX / 2, np.float32)
        window, far_px = (_FLOW_WINDOW_PX, _FLOW_WINDOW_PX), 0.0
        for square, patch in self._patches:
            moved, _, _ = cv2.calcOpticalFlowPyrLK(
                patch, self._patch(rgb, square), middle, middle.copy(), winSize=window, maxLevel=2
            )
            far_px = max(far_px, float(np.linalg.norm(moved - middle)))
        return far_px * _WRIST_SIDE / _WRIST_PX

    @staticmethod
    def _patch(rgb: Rgb, square: Square) -> NDArray:
        return cv2.cvtColor(cut_out(rgb, square, _WRIST_PX, extend=True), cv2.COLOR_RGB2GRAY)


def cut_out(rgb: Rgb, square: Square, side_px: int, extend: bool) -> Rgb:
    """Past the frame it is black, or with ``extend`` the colour of the frame's edge."""
    corner = square.to_frame(np.zeros(2))
    matrix = len(rgb) * np.column_stack([square.across / side_px, square.down / side_px, corner])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
    return np.asarray(cv2.warpAffine(rgb, matrix, (side_px,) * 2, flags=flags, borderMode=border))


def without(rgb: Rgb, poses: list[NDArray[np.float32]]) -> Rgb:
    """The picture with these people's heads and trunks painted out."""
    rgb = rgb.copy()
    for pose in poses:
        rgb[_window(rgb, midpoint(pose, EARS), body_size(pose) * 0.6)] = 128
        rgb[_window(rgb, pose[SHOULDERS + HIPS, :2], body_size(pose) * 0.1)] = 128
    return rgb


def crop(rgb: Rgb, pose: Floats, side_px: int) -> Rgb:
    """A square around the space that a person gestures in, black where it leaves the frame."""
    centre = 2 * midpoint(pose, SHOULDERS) - pose[NOSE, :2]
    # Cut large and averaged down, or fine patterns would flicker.
    large = cut_out(rgb, Square.upright(centre, 3 * float(body_size(pose))), 4 * side_px, False)
    return np.asarray(cv2.resize(large, (side_px, side_px), interpolation=cv2.INTER_AREA))


def _window(rgb: Rgb, places: Floats, margin: Floats) -> tuple[slice, slice]:
    """The rows and columns around some places, which like the margin are in frame heights."""
    places = np.atleast_2d(places)
    corners = len(rgb) * np.stack([places.min(axis=0) - margin, places.max(axis=0) + margin])
    (left, top), (right, bottom) = corners.clip(0).astype(int)
    return slice(top, bottom), slice(left, right)
