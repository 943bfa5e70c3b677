"""Whole processes side by side, with the models cached and no result reused.

The first tables set `cospeech dub` against the stock chain and stock Kokoro alone, all in one stock
voice. The last times everything else. Run it on a machine that is otherwise idle.

Stages overlap, so their wall times do not add up: tokenize's is mostly spent waiting for pose.
A stage's peak memory is the whole run's while that stage ran.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from costs import HEADINGS, run
from recordings import join_talk, one_clip
from tasks import NAMES, VOICE, Tasks

from cospeech import hub

HERE = Path(__file__).resolve().parent
VIDEOS = {
    "clip": partial(one_clip, seconds=10),
    "talk": partial(join_talk, seconds=100),
    "long": partial(join_talk, seconds=1200),
    "4k": partial(join_talk, seconds=100, height=2160),
}
RUNS = {"chain": "stock chain", "kokoro": "stock Kokoro", "slow": "slow path", "dub": "cospeech"}


def dub(name, talk, out, slow):
    """The cost of one of RUNS. ``slow`` is the other checkout."""
    if name in ("chain", "kokoro"):
        styles = np.fromfile(hub.fetch("voices") / "voices" / f"{VOICE}.bin", "<f4")
        np.savez(voices := out.with_suffix(".npz"), **{VOICE: styles.reshape(-1, 1, 256)})
        models = [hub.fetch("kokoro") / "onnx/model.onnx", voices, VOICE]
        models += [hub.fetch("pose") / "pose_landmarker.task"] if name == "chain" else []
        return run([sys.executable, HERE / "stock.py", talk.video, talk.script, out, *models])
    checkout = slow.resolve() if name == "slow" else HERE.parents[1]
    packages = os.pathsep.join(str(checkout / part) for part in ("models", "pipelines"))
    options = "--script", talk.script, "--voice", VOICE, "-o", out
    command = [sys.executable, HERE / "staged.py", "dub", talk.video, *options]
    return run(command, PYTHONPATH=packages)


def judged(talk, out):
    from sample_quality import judge

    return judge(talk, out)


def show(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def start_table(*headings):
    print()
    show(*headings)
    show(*["---"] * len(headings))


def compare(folder, talks, runs, slow):
    quality = "MOS", "WER (of words)", "Offset (s, of apexes)"
    start_table("Video", "Run", *HEADINGS, "Times as fast as the chain", *quality)
    rows = {}
    for video, talk in talks.items():
        outs = {name: folder / f"{video}_{name}.mp4" for name in runs}
        costs = {name: dub(name, talk, out, slow) for name, out in outs.items()}
        # The judges come after the timed runs, and take their memory away with them.
        with ProcessPoolExecutor(1) as pool:
            for name, cost in costs.items():
                row = f"{video}, {talk.duration_s:.0f} s", RUNS[name]
                ratio = f"{costs['chain'].wall_s / cost.wall_s:.2f}" if "chain" in costs else ""
                show(*row, *cost.cells(), ratio, *pool.submit(judged, talk, outs[name]).result())
                rows[row] = cost
    start_table("Video", "Run", "Stage", *HEADINGS)
    for row, cost in rows.items():
        for stage, part in cost.stages.items():
            show(*row, stage, *part.cells())
        rest_s = cost.cpu_s - sum(part.cpu_s for part in cost.stages.values())
        show(*row, "start-up, helper threads and the rest", "", f"{rest_s:.2f}", "")


def main(folder, options):
    hub.pull()
    hub.pull(["mos", "wav2vec2", "bert"])
    (kept := options.keep or folder).mkdir(parents=True, exist_ok=True)
    made = cache(lambda video: VIDEOS[video](kept))
    runs = [name for name in options.runs if name != "slow" or options.slow]
    if options.videos:
        talks = {video: made(video) for video in options.videos}
        # Converted weights, bytecode and the disk's cache are made once on a machine.
        for name in () if options.cold else runs:
            dub(name, made("clip"), folder / "warm.mp4", options.slow)
        compare(folder, talks, runs, options.slow)
    if options.tasks:
        tasks = Tasks(folder, made(options.tasks_on), made("clip"))
        start_table("Task", "On", *HEADINGS)
        for name in options.tasks:
            task, on, cost = getattr(tasks, name)()
            show(task, on, *cost.cells())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--videos", nargs="*", choices=VIDEOS, default=list(VIDEOS), help="default: all")
    add("--runs", nargs="+", choices=RUNS, default=list(RUNS), help="default: all")
    add("--tasks", nargs="*", choices=NAMES, default=NAMES, help="default: all")
    add("--tasks-on", choices=VIDEOS, default="talk", help="their video; default: talk")
    add("--slow", type=Path, metavar="CHECKOUT", help="another commit's files, as the slow path")
    add("--keep", type=Path, metavar="FOLDER", help="keeps the encoded videos for the next run")
    add("--cold", action="store_true", help="skips each run's untimed dub of the clip")
    options = parser.parse_args()
    # Without this, a mistyped path would quietly time this checkout twice.
    if options.slow and not (options.slow / "pipelines" / "cospeech").is_dir():
        parser.error(f"{options.slow} is no checkout of cospeech")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), options)
