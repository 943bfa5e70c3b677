"""``OUT.parts/scene.npz``: what was seen and heard of the video, and the plan as it was spoken.

With it an edit needs no second look at the video, and is found by comparing the two plans.
"""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from cospeech.gestures import Gestures
from cospeech.plan import Plan, Span


@dataclass(frozen=True)
class Scene:
    plan: Plan
    speech: Sequence[Span]  # where the original has any
    gestures: Gestures | None


def write_scene(path: Path, scene: Scene) -> None:
    arrays = {
        field.name: value
        for field in fields(Gestures)
        if isinstance(value := getattr(scene.gestures, field.name, None), np.ndarray)
    }
    # With no paths in it, it is the same wherever the dub was made.
    video = scene.plan.video.model_copy(update={"path": ""})
    plan = scene.plan.model_copy(update={"video": video, "background": None})
    arrays["plan"] = np.frombuffer(plan.model_dump_json().encode(), np.uint8)
    arrays["speech"] = np.array([(span.start_s, span.end_s) for span in scene.speech])
    np.savez_compressed(path, allow_pickle=False, **arrays)


def read_scene(path: Path) -> Scene | None:
    """None if it is missing or damaged. All that it holds can be made again."""
    try:
        with np.load(path) as stored:
            arrays = dict(stored)
        plan = Plan.model_validate_json(arrays.pop("plan").tobytes())
        speech = [Span(start_s=start_s, end_s=end_s) for start_s, end_s in arrays.pop("speech")]
        return Scene(plan, speech, Gestures(strokes=plan.strokes, **arrays) if arrays else None)
    except OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error:
        return None
