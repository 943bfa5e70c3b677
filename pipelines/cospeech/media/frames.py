"""A video's frames, upright and as displayed."""

import math
from collections.abc import Iterator

import numpy as np
from av.video.reformatter import VideoReformatter

from cospeech.media.container import picture_stream
from cospeech.media.decoding import decode_from
from cospeech.media.orientation import display_matrix, is_sideways, upright
from cospeech.media.probe import Media

ROUNDING_S = 0.001  # Matroska keeps times to the millisecond


def frames(
    media: Media,
    start_s: float,
    end_s: float,
    max_side_px: int | None = None,
    min_step_s: float = 0,
) -> Iterator[tuple[float, np.ndarray]]:
    """(time, RGB [height, width, 3]) for each frame with ``start_s <= time < end_s``.

    With ``min_step_s``, time is cut into steps of that length from zero and only the first frame
    of each is given, so the choice does not depend on where the range starts.
    """
    scale = min(1, max_side_px / max(media.width, media.height)) if max_side_px else 1
    size = max(1, round(media.width * scale)), max(1, round(media.height * scale))
    reformatter, thinner = VideoReformatter(), VideoReformatter()
    latest, matrix = -math.inf, None
    for time_s, frame in decode_from(media.path, picture_stream, start_s):
        if time_s >= end_s:
            return
        matrix = matrix or display_matrix(frame)
        step = (time_s + ROUNDING_S) // min_step_s if min_step_s else time_s
        if step <= latest:
            continue
        latest = step
        if time_s >= start_s:
            width, height = size[::-1] if is_sideways(matrix) else size
            if frame.width >= 2 * width and frame.height >= 2 * height:
                # Averaging a 4K frame down, or colouring it on the way, costs half its decoding.
                frame = thinner.reformat(frame, width, height, interpolation="POINT", threads=1)
            rgb = reformatter.reformat(
                frame, width, height, "rgb24", interpolation="AREA", threads=1
            )
            yield time_s, upright(rgb.to_ndarray(), matrix)
