"""A video's gestures as rows of ten seconds each, and back, to the last bit."""

import io
import zlib
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from cospeech.gestures import SPEED_STEP_S, Gestures, step_count
from cospeech.plan import Stroke

ROW_S = 10

BY_FRAME = ("times_s", "labels", "body_labels", "middle_x", "joints", "crops")
BY_STEP = ("speed", "person", "hands", "quiet")

# The arrays in each column. A store's columns are fixed when it is made, so a newer array follows
# an older one in its column, and is all false in the rows that lack it.
_COLUMNS: dict[str, tuple[str, ...]] = {name: (name,) for name in (*BY_FRAME, "speed", "hands")}
_COLUMNS["person"] = ("person", "quiet")

Row = Mapping[str, Any]

_STEPS = round(ROW_S / SPEED_STEP_S)
_STROKES = TypeAdapter(tuple[Stroke, ...])


def part_count(duration_s: float) -> int:
    return -(-step_count(duration_s) // _STEPS)


def to_rows(gestures: Gestures) -> list[Row]:
    """Each field is zlib's bytes: Feast's arrays hold no shape, no float16 and no checksum."""
    strokes = stroke_parts(gestures)
    frames = _slices(gestures.times_s.searchsorted(_seams_s(gestures)))
    steps = _slices(_STEPS * np.arange(1, len(strokes)))
    return [
        {"part": part, "parts": len(strokes), "strokes": strokes[part]}
        | {
            column: _pack(gestures, names, (frames if column in BY_FRAME else steps)[part])
            for column, names in _COLUMNS.items()
        }
        for part in range(len(strokes))
    ]


def stroke_parts(gestures: Gestures) -> list[bytes]:
    """Each row's ``strokes``."""
    seams = np.searchsorted([stroke.apex_s for stroke in gestures.strokes], _seams_s(gestures))
    return [zlib.compress(_STROKES.dump_json(gestures.strokes[part])) for part in _slices(seams)]


def from_rows(rows: Sequence[Row]) -> Gestures:
    """The rows are in order. Without their ``crops`` column, the gestures have none."""
    fields: dict[str, Any] = {}
    for column, names in _COLUMNS.items():
        parts = [_unpack(row[column]) for row in rows if column in row]
        fields |= zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=False)
    fields.setdefault("quiet", np.zeros_like(fields["person"]))
    strokes = (_STROKES.validate_json(zlib.decompress(row["strokes"])) for row in rows)
    return Gestures(**fields, strokes=tuple(stroke for part in strokes for stroke in part))


def _seams_s(gestures: Gestures) -> NDArray[np.integer]:
    return ROW_S * np.arange(1, -(-len(gestures.speed) // _STEPS))


def _slices(seams: NDArray[np.integer]) -> list[slice]:
    return [slice(*edges) for edges in pairwise([0, *seams.tolist(), None])]


def _pack(gestures: Gestures, names: Sequence[str], part: slice) -> bytes:
    """An ``.npy`` file for each array that is not None, end to end."""
    file = io.BytesIO()
    for name in names:
        if (values := getattr(gestures, name)) is not None:
            np.save(file, values[part], allow_pickle=False)
    return zlib.compress(file.getbuffer(), level=1)


def _unpack(packed: bytes) -> list[NDArray]:
    content = zlib.decompress(packed)
    file, arrays = io.BytesIO(content), []
    while file.tell() < len(content):
        arrays.append(np.load(file, allow_pickle=False))
    return arrays
