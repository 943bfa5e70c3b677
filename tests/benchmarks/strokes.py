"""How well one pass finds the apexes of split.json. With --fit, refits the stroke weights.

python tests/benchmarks/strokes.py [--side train|test] [--fit] [--cache FOLDER]
"""

import argparse
import json
import math
import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cospeech.demo import write_video
from cospeech.evaluation.apexes import reference_motion
from cospeech.media.frames import frames
from cospeech.media.probe import probe
from cospeech.stages.pose import cut_chunks, pose
from cospeech.stages.tokenize import follow_speaker, tokenize
from cospeech_models.motion import STEP_S, within
from cospeech_models.strokes import weigh_peaks

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TOLERANCE_S = 0.1


def clips(side):
    for name, clip in json.loads((DATA / "split.json").read_text()).items():
        if clip["split"] == side and clip["apexes_s"] is not None:
            yield probe(DATA / name), clip["speaker"], np.array(clip["apexes_s"])


def cached(path, compute):
    if not path.exists():
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def keypoints(media, cache):
    path = cache / f"{media.path.stem}.keypoints"
    return cached(path, lambda: [pose(media, chunk) for chunk in cut_chunks(media)])


def share(counts):
    """The pooled share of (hits, total) rows, with a 95% interval from resampling the rows."""
    counts = np.array(counts)
    draws = np.random.default_rng(0).choice(counts, (4000, len(counts))).sum(axis=1)
    low, high = np.percentile(draws[:, 0] / draws[:, 1].clip(1), [2.5, 97.5])
    hits, total = counts.sum(axis=0)
    return f"{hits}/{total} = {hits / total:.0%} ({low:.0%} to {high:.0%})"


def measure(side, cache):
    pairs, video_s, started_s = [], 0, time.process_time()
    for media, _, apexes_s in clips(side):
        strokes = tokenize(media, keypoints(media, cache)).strokes
        pairs.append((apexes_s, np.array([stroke.apex_s for stroke in strokes])))
        video_s += media.duration_s
    cost = (time.process_time() - started_s) / video_s
    print(f"{side}: {len(pairs)} clips, {video_s:.0f} s, {cost:.2f} CPU-seconds a second")
    for tolerance_s in (TOLERANCE_S, 0.06):
        found = [(within(true, ours, tolerance_s).sum(), len(true)) for true, ours in pairs]
        right = [(within(ours, true, tolerance_s).sum(), len(ours)) for true, ours in pairs]
        print(f"within {tolerance_s} s: apexes found {share(found)}, strokes right {share(right)}")
    gaps_s = np.array(
        [np.abs(ours - apex_s).min(initial=1) for true, ours in pairs for apex_s in true]
    )
    found_s = gaps_s[gaps_s <= TOLERANCE_S + 1e-6]
    print(f"from an apex that is found to its stroke: {1000 * found_s.mean():.0f} ms")


def dimmed(rgb):
    return (rgb * 0.8).astype(np.uint8)


def cropped(rgb):
    height, width = rgb.shape[:2]
    return np.ascontiguousarray(rgb[: height // 20 * 18, width // 20 * 2 : width // 2 * 2])


def versions(media, apexes_s, cache):
    """The clip, and altered copies a frame late, on which the trackers make other mistakes."""
    yield media, apexes_s
    for alter in (dimmed, cropped):
        path = cache / f"{media.path.stem}.{alter.__name__}.mp4"
        if not path.exists():
            late = frames(media, 0.5 / media.fps, math.inf)
            write_video(
                path, ((t - 1 / media.fps, alter(rgb)) for t, rgb in late), round(media.fps)
            )
        copy = probe(path)
        reference = cached(path.with_suffix(".apexes"), lambda copy=copy: reference_motion(copy))
        yield copy, np.array(reference.apexes_s)


def regress(evidence, truth):
    def loss(weights):
        odds = evidence @ weights
        return np.sum(np.logaddexp(0, odds) - truth * odds) + 0.1 * np.sum(weights[:-1] ** 2)

    return minimize(loss, np.zeros(evidence.shape[1])).x


def fit(cache):
    rows, apex_count = [], 0
    for original, speaker, given_s in clips("train"):
        for media, apexes_s in versions(original, given_s, cache):
            peaks, evidence = weigh_peaks(follow_speaker(media, keypoints(media, cache)).hands)
            truth = within(peaks * STEP_S, apexes_s, TOLERANCE_S)
            rows.append((evidence, truth, np.full(len(peaks), speaker)))
            apex_count += len(apexes_s)
    evidence, truth, speakers = map(np.concatenate, zip(*rows, strict=True))
    confidence = np.zeros(len(truth))
    for speaker in set(speakers):
        out = speakers == speaker
        confidence[out] = expit(evidence[out] @ regress(evidence[~out], truth[~out]))
    print(f"weights {regress(evidence, truth).round(2).tolist()} from {apex_count} apexes")
    for least in (0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5):
        kept = truth[confidence >= least]
        print(
            f"speaker held out, confidence {least}: "
            f"apexes found {kept.sum() / apex_count:.0%}, strokes right {kept.mean():.0%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", choices=["train", "test"], default="test")
    parser.add_argument("--fit", action="store_true", help="always on the train side")
    parser.add_argument("--cache", type=Path, help="keeps the keypoints for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        if options.fit:
            fit(cache)
        else:
            measure(options.side, cache)
