"""A made-up dub of an hour: a short one, repeated. It needs ffmpeg."""

import math
import subprocess
from dataclasses import replace

import numpy as np

from cospeech.gestures import Gestures, step_count
from cospeech.media.probe import probe
from cospeech.outputs import Outputs
from cospeech.plan import Note, Plan, Video
from cospeech.scene import Scene, read_scene, write_scene

HOUR_S = 3600
STROKES = 3000
TIMES = ("start_s", "end_s", "apex_s")


def later(value, by_s):
    """A dumped record, with every instant in it moved."""
    if isinstance(value, dict):
        moved = {
            name: round(value[name] + by_s, 3) for name in TIMES if value.get(name) is not None
        }
        return {name: later(inner, by_s) for name, inner in value.items()} | moved
    return [later(inner, by_s) for inner in value] if isinstance(value, tuple) else value


def write_hour(short, folder):
    """``short`` is the outputs of a dub that follows gestures. Returns the new plan's path."""
    scene, long = read_scene(short.scene), Outputs.of(folder / "hour.mp4")
    period_s = scene.plan.video.duration_s
    shifts_s = period_s * np.arange(math.ceil(HOUR_S / period_s))
    loop = ["-stream_loop", str(len(shifts_s) - 1), "-i", short.video, "-c", "copy"]
    subprocess.run(["ffmpeg", "-v", "error", *loop, long.video], check=True)
    (source := folder / "source.mp4").hardlink_to(long.video)
    long.parts.mkdir()
    lines, strokes = [], []
    for shift_s in shifts_s:
        strokes += [later(one.model_dump(), shift_s) for one in scene.plan.strokes]
        for line in scene.plan.lines:
            own = {"id": f"{len(lines) + 1:04}"}
            if len(lines) % 10 == 9:
                own["notes"] = [Note(kind="misheard", message="Every tenth line has a note.")]
            long.part(own["id"]).hardlink_to(short.part(line.id))
            lines.append(later(line.model_dump(), shift_s) | own)
    spare = np.linspace(0, len(strokes) - 1, max(0, STROKES - len(strokes)), dtype=int)
    strokes += [later(strokes[index], 0.55) for index in spare]
    strokes.sort(key=lambda stroke: stroke["apex_s"])
    video = Video.of(probe(source), folder)
    plan = Plan(**dict(scene.plan) | {"video": video, "lines": lines, "strokes": strokes})
    curves = {
        name: np.resize(getattr(scene.gestures, name)[:-1], step_count(video.duration_s))
        for name in ("speed", "person", "hands")
    }
    write_scene(long.scene, Scene(plan, (), replace(Gestures.none(0), **curves)))
    long.plan.write_text(plan.to_json(), encoding="utf-8")
    return long.plan
