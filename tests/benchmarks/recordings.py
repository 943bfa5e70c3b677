"""The real clips, and the new texts that were written for them before any tuning."""

import json
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import pysubs2

from cospeech.media.probe import probe

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TEXTS = json.loads(Path(__file__).with_name("texts.json").read_text())
FPS = 25


def split(side):
    """The clips of one side whose apexes were taken, as {name: apexes}."""
    if not DATA.is_dir():
        sys.exit("This benchmark needs the real recordings in ../shared/data.")
    clips = json.loads((DATA / "split.json").read_text())
    return {k: v["apexes_s"] for k, v in clips.items() if v["split"] == side and k in TEXTS}


class Talk(NamedTuple):
    video: Path
    script: Path  # an SRT file with a cue for each clip
    duration_s: float
    apexes_s: list[float]


def join_talk(folder, seconds, height=720):
    """A talk of at least that length, joined from the larger test clips, which repeat."""
    chosen = []
    for name, length_s in cycle(_large_clips().items()):
        if sum(length_s for _, length_s in chosen) >= seconds:
            break
        chosen.append((name, length_s))
    return _joined(folder / f"talk_{seconds}_{height}.mp4", chosen, height)


def one_clip(folder, seconds):
    """Of the larger test clips with apexes, the nearest to that length, at 720p."""
    apexes_s = split("test")
    clips = [clip for clip in _large_clips().items() if apexes_s[clip[0]]]
    nearest = min(clips, key=lambda clip: abs(clip[1] - seconds))
    return _joined(folder / f"clip_{seconds}.mp4", [nearest], 720)


def _large_clips():
    """{name: seconds}, in whole frames."""
    clips = {name: probe(DATA / name) for name in split("test")}
    large = {k: v for k, v in clips.items() if v.height >= 720 and v.duration_s > 5}
    return {name: int(media.duration_s * FPS) / FPS for name, media in large.items()}


def _joined(video, clips, height):
    script, pieces, apexes_s, at_s = pysubs2.SSAFile(), [], [], 0.0
    known_s, size = split("test"), f"{height * 16 // 9}:{height}"
    for name, length_s in clips:
        piece = video.with_name(f"{Path(name).stem}_{height}.mov")
        if not piece.exists():
            fit = f"scale={size}:force_original_aspect_ratio=decrease,pad={size}:-1:-1"
            picture = ["-vf", f"{fit},setsar=1,fps={FPS}", "-preset", "veryfast"]
            sound = ["-af", "apad", "-ar", "48000", "-ac", "2", "-c:a", "pcm_s16le"]
            part = piece.with_suffix(".part.mov")
            ffmpeg("-i", DATA / name, "-t", length_s, *picture, *sound, part)
            part.rename(piece)
        times = round(at_s * 1000), round((at_s + length_s) * 1000)
        script.append(pysubs2.SSAEvent(*times, TEXTS[name]))
        pieces.append(f"file '{piece.name}'\n")
        apexes_s += [at_s + apex_s for apex_s in known_s[name]]
        at_s += length_s
    video.with_suffix(".list").write_text("".join(pieces))
    ffmpeg("-f", "concat", "-i", video.with_suffix(".list"), "-c:v", "copy", video)
    script.save(video.with_suffix(".srt"))
    return Talk(video, video.with_suffix(".srt"), at_s, apexes_s)


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
