"""A chunk's keypoints as bytes, and back, to the last bit."""

import io
from typing import Any

import numpy as np

from cospeech.keypoints import Chunk, Keypoints, Track


def pack_keypoints(keypoints: Keypoints) -> bytes:
    chunk, tracks = keypoints.chunk, keypoints.tracks
    arrays: dict[str, Any] = {
        "chunk": np.array([chunk.start_s, chunk.end_s]),
        "times_s": keypoints.times_s,
        "change": keypoints.change,
        "tracks": np.array([(track.id, track.first_frame) for track in tracks], np.int64),
    }
    for at, track in enumerate(tracks):
        arrays |= {f"views{at}": track.views, f"talk{at}": track.talk}
        if track.crops is not None:
            arrays[f"crops{at}"] = track.crops
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpack_keypoints(content: bytes) -> Keypoints:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        start_s, end_s = arrays["chunk"].tolist()
        tracks = tuple(
            Track(id, first, arrays[f"views{at}"], arrays[f"talk{at}"], arrays.get(f"crops{at}"))
            for at, (id, first) in enumerate(arrays["tracks"].tolist())
        )
        chunk = Chunk(start_s=start_s, end_s=end_s)
        return Keypoints(chunk, arrays["times_s"], arrays["change"], tracks)
