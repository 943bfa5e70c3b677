"""The pose stage: BlazePose's landmarks for everyone in view, a chunk at a time."""

from itertools import pairwise

import numpy as np

from cospeech.blazepose import load_runtime
from cospeech.keypoints import Chunk, Keypoints
from cospeech.media.frames import frames
from cospeech.media.probe import Media

CHUNK_S = 24.0
OVERLAP_S = 1.0  # for a fresh tracker to settle

_MAX_FPS = 30
_MIN_FPS_FOR_TURNS = 20  # below this, the two views cannot share the frames between them
_MAX_SIDE_PX = 1280


def cut_chunks(media: Media) -> tuple[Chunk, ...]:
    """Chunks of equal length, as near to ``CHUNK_S`` as the video allows."""
    count = max(1, round(media.duration_s / CHUNK_S))
    edges_s = np.linspace(0, media.duration_s, count + 1)
    return tuple(Chunk(start_s=start_s, end_s=end_s) for start_s, end_s in pairwise(edges_s))


def pose(media: Media, chunk: Chunk, crop_px: int | None = None) -> Keypoints:
    """Track the people in a chunk. With ``crop_px``, also keep a small picture of each a frame.

    Who speaks is left to ``tokenize``, which sees all the chunks.
    """
    load_runtime()
    from cospeech.crowd import Crowd

    start_s = max(0, chunk.start_s - OVERLAP_S)
    # Video near the limit keeps its frames even if their timestamps wobble.
    min_step_s = 1 / _MAX_FPS if media.fps > 1.2 * _MAX_FPS else 0.5 / _MAX_FPS
    crowd = Crowd(crop_px, take_turns=media.fps >= _MIN_FPS_FOR_TURNS)
    for time_s, rgb in frames(media, start_s, chunk.end_s, _MAX_SIDE_PX, min_step_s):
        crowd.follow(time_s, rgb)
    return crowd.keypoints(chunk)
