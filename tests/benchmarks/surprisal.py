"""What the score stage does to real clips: surprisal by framing, accents moved, and its cost.

python tests/benchmarks/surprisal.py [--cache FOLDER]
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from strokes import DATA, clips, keypoints, share

from cospeech import gesture_lm
from cospeech.language import language
from cospeech.lines import cut_lines
from cospeech.media.probe import probe
from cospeech.plan import Voice
from cospeech.script import Cue, Script, to_sentences
from cospeech.speech.following import hands_in
from cospeech.speech.phrasing import deliver
from cospeech.speech.reading import read
from cospeech.stages.score import score, with_surprisal
from cospeech.stages.tokenize import tokenize
from cospeech_models.strokes import USUAL_SURPRISAL
from cospeech_models.surprisal import held_poses, next_poses

TEXTS = json.loads((Path(__file__).parent / "texts.json").read_text())
FRAMINGS = (
    "video/advert_car_selfie.mp4",
    "edge/face_only_selfie.mp4",
    "video/latentsync_demo2.mp4",
    "video/speakervid_full5.mp4",
)
VOICE = Voice(name="af_heart")


def accents(lines, gestures, duration_s):
    """Each (line, word, apex) that the solver chooses."""
    chosen = set()
    for line in lines:
        hands, _ = hands_in(line, gestures, duration_s)
        delivery = deliver(read(line.tokens, VOICE.name), VOICE.name, line.slot, hands, line.due_s)
        chosen |= {(line.id, a.word, hands.apexes_s[a.stroke]) for a in delivery.accents}
    return chosen


def moved(scored):
    changed, dropped = [], []
    for media, gestures in scored:
        text = TEXTS.get(str(media.path.relative_to(DATA)))
        if not text or not gestures.strokes:
            continue
        sentences = to_sentences(Script((Cue(text, 0, 0),), timed=False), (), media.duration_s)
        lines = cut_lines(sentences, language("en"), VOICE, media.duration_s)
        level = tuple(with_surprisal(stroke, USUAL_SURPRISAL) for stroke in gestures.strokes)
        ours = accents(lines, gestures, media.duration_s)
        flat = accents(lines, replace(gestures, strokes=level), media.duration_s)
        changed.append((len(ours - flat), len(ours)))
        dropped.append((len({a[2] for a in ours} - {a[2] for a in flat}), len(ours)))
    print(f"{len(changed)} clips. With surprisal held constant, accents that move {share(changed)}")
    print(f"accents whose stroke is let go {share(dropped)}")


def describe(name, seen, lm):
    """Its strokes, and the mean bits of its poses in each grid."""
    bits = [stroke.surprisal for gestures in seen for stroke in gestures.strokes]
    quartiles = np.percentile(bits, [0, 25, 50, 75, 100]).round(1).tolist() if bits else "none"
    print(f"{name}: {len(bits)} strokes, surprisal by quartile {quartiles}")
    for grid in ("body_labels", "labels"):
        costs = []
        for gestures in seen:
            poses = held_poses(gestures.times_s, getattr(gestures, grid))[1].tolist()
            expected = next_poses(lm.network, poses, range(1, len(poses)))
            costs += [-np.log2(p[pose - 1]) for p, pose in zip(expected, poses[1:], strict=True)]
        print(f"  {grid}: {len(costs)} changes of pose, {sum(costs) / max(1, len(costs)):.1f} bits")


def repeated(seen, duration_s):
    """The clips end to end, again and again."""
    parts, strokes, at_s = [], [], 0.0
    while at_s < duration_s:
        media, gestures = seen[len(parts) % len(seen)]
        parts.append((gestures.times_s + at_s, gestures.body_labels))
        for stroke in gestures.strokes:
            times = {key: getattr(stroke, key) + at_s for key in ("start_s", "apex_s", "end_s")}
            strokes.append(stroke.model_copy(update=times))
        at_s += media.duration_s
    times_s, labels = map(np.concatenate, zip(*parts, strict=True))
    return replace(gestures, times_s=times_s, body_labels=labels, strokes=tuple(strokes))


def main(cache):
    def watch(media):
        return media, tokenize(media, keypoints(media, cache))

    seen = [watch(media) for media, _, _ in clips("train")]
    for duration_s in (100, 1000, 10_000):
        gestures, started_s = repeated(seen, duration_s), time.process_time()
        lm = gesture_lm.load()  # the first round pays for loading it
        score(gestures, lm)
        cost_s = time.process_time() - started_s
        print(f"{duration_s} s, {len(gestures.strokes)} strokes: {cost_s:.3f} CPU-seconds")
    scored = [(media, score(gestures, lm)) for media, gestures in seen]
    describe("train", [gestures for _, gestures in scored], lm)
    for name in FRAMINGS:
        describe(name, [score(watch(probe(DATA / name))[1], lm)], lm)
    moved(scored)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="keeps the keypoints for the next run")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().cache or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        main(folder)
