"""Finding a plan's video and its lines' audio, which may have been moved or renamed."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import soundfile

from cospeech.editing.mistakes import mistake
from cospeech.media.mux import extract_original
from cospeech.media.probe import Media, probe
from cospeech.outputs import SCENE, Outputs
from cospeech.plan import Plan
from cospeech.scene import Scene, read_scene

SUFFIX = ".plan.json"


def outputs_of(plan: Path) -> Outputs:
    stem = plan.name[: -len(SUFFIX)] if plan.name.lower().endswith(SUFFIX) else plan.stem
    return Outputs.of(plan.with_name(f"{stem}.mp4"))


def find_scene(own: Outputs, plan: Plan, texts: set[str]) -> tuple[Outputs, Scene | None]:
    """A copy of a plan has no parts of its own, and takes those of the likest dub beside it."""

    def of_video(outputs: Outputs) -> Scene | None:
        scene = read_scene(outputs.scene)
        return scene if scene and scene.plan.video.sha256 == plan.video.sha256 else None

    if own.parts.is_dir():
        return own, of_video(own)
    beside = sorted(own.parts.parent.glob(f"*.parts/{SCENE}"))
    others = (Outputs.of(path.parent.with_suffix(".mp4")) for path in beside)
    found = ((outputs, scene) for outputs in others if (scene := of_video(outputs)))
    return max(
        found,
        key=lambda pair: sum(line.text in texts for line in pair[1].plan.lines),
        default=(own, None),
    )


def find_file(folder: Path, reference: str) -> Path | None:
    """Where the plan has it, or else beside the plan."""
    places = folder / reference, folder / Path(reference).name
    return next(filter(os.path.isfile, places), None)


def find_video(plan: Plan, outputs: Outputs, scratch: Path) -> Media:
    """A dub holds its video's picture and sound, and so can stand in for a lost one."""
    if path := find_file(outputs.plan.parent, plan.video.path):
        if (media := probe(path)).sha256 != plan.video.sha256:
            raise mistake(
                None, "video.path", f"{path} is not the video that was dubbed. Name that."
            )
        return media
    if not outputs.video.is_file():
        fault = f"neither {plan.video.path} nor {outputs.video.name} is there. Name the video."
        raise mistake(None, "video.path", fault)
    extract_original(outputs.video, original := scratch / "original.mp4")
    return replace(probe(original), sha256=plan.video.sha256, duration_s=plan.video.duration_s)


def hold_parts(outputs: Outputs, line_ids: Iterable[str], scratch: Path) -> dict[str, Path]:
    """Copies that outlast an export. A line whose audio is lost is left out, to be spoken."""
    held = {}
    for line_id in line_ids:
        try:
            soundfile.read(outputs.part(line_id), start=-1)
        except soundfile.LibsndfileError:
            continue
        held[line_id] = shutil.copyfile(outputs.part(line_id), scratch / f"{line_id}.flac")
    return held
