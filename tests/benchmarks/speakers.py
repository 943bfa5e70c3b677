"""How well speakers are told apart, on talks joined from the clips of split.json.

python tests/benchmarks/speakers.py [--side train|test] [--only voices|mouths] [--cache FOLDER]
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from scipy.optimize import linear_sum_assignment
from strokes import DATA, cached, keypoints, share

from cospeech.hearing import RATE_HZ
from cospeech.hearing.speech import find_speech
from cospeech.hearing.transcribe import transcribe
from cospeech.lines import share_spoken
from cospeech.media.probe import probe
from cospeech.media.sound import read_sound
from cospeech.options import Options
from cospeech.plan import Span
from cospeech.script import Script, to_sentences
from cospeech.speech.attribution import with_speakers
from cospeech.speech.following import is_voice_over
from cospeech.stages.tokenize import tokenize

TALKS, MOST_CLIPS = 8, 3  # for each number of people, and of one person in a talk
GAP_S = 0.3


def heard(media, cache):
    """The clip's speech, and its lines as a dub with no script would have them."""

    def hear():
        speech = find_speech(media.path)
        return speech, transcribe(media.path, speech).cues

    speech, cues = cached(cache / f"{media.path.stem}.heard", hear)
    return speech, to_sentences(Script(cues), speech, media.duration_s) if cues else ()


def later(span, by_s):
    return {"start_s": span.start_s + by_s, "end_s": span.end_s + by_s}


def attributed(clips, cache, count=None):
    """The true and the found speaker of each line, and its length, when the clips are joined."""
    sounds, speech, lines, starts_s = [], [], [], [0.0]
    for _, media in clips:
        at_s, (spans, cues) = starts_s[-1], heard(media, cache)
        speech += [Span(**later(span, at_s)) for span in spans]
        lines += [
            replace(x, **later(x, at_s), word_starts_s=tuple(t + at_s for t in x.word_starts_s))
            for x in cues
        ]
        sounds.append(np.pad(read_sound(media.path, RATE_HZ), (0, round(GAP_S * RATE_HZ))))
        starts_s.append(at_s + len(sounds[-1]) / RATE_HZ)
    soundfile.write(path := cache / "talk.wav", np.concatenate(sounds), RATE_HZ, "FLOAT")
    talk = replace(clips[0][1], path=path, duration_s=starts_s[-1])
    found = with_speakers(Options(speakers=count), talk, speech, Script(tuple(lines)), lines)
    places = np.searchsorted(starts_s, [(cue.start_s + cue.end_s) / 2 for cue in found]) - 1
    return [
        (clips[at][0], str(cue.speaker), cue.end_s - cue.start_s)
        for at, cue in zip(places, found, strict=True)
    ]


def right(lines):
    """Under the best one-to-one mapping."""
    true, found = (np.unique([x[side] for x in lines], return_inverse=True)[1] for side in (0, 1))
    counts = np.zeros((true.max() + 1, found.max() + 1), int)
    np.add.at(counts, (true, found), 1)
    return counts[linear_sum_assignment(counts, maximize=True)].sum(), len(lines)


def talks(people):
    """Every other one has someone with several clips, who therefore comes back."""
    random = np.random.default_rng(0)
    returning = [name for name, clips in people.items() if len(clips) > 1]
    for count in range(2, 7):
        for number in range(TALKS):
            first = [random.choice(returning)] * (number % 2)
            names = list(dict.fromkeys([*first, *random.permutation(list(people))]))[:count]
            clips = [
                people[name][at]
                for name in names
                for at in random.permutation(len(people[name]))[:MOST_CLIPS]
            ]
            yield count, [clips[at] for at in random.permutation(len(clips))]


def voices(clips, cache):
    people = defaultdict(list)
    for name, media in clips:
        if heard(media, cache)[1]:
            people[name].append((name, media))
    for told in (False, True):
        started_s = time.process_time()
        results = [(n, attributed(one, cache, n if told else None)) for n, one in talks(people)]
        lengths_s = [line[2] for _, lines in results for line in lines]
        cost = (time.process_time() - started_s) / sum(lengths_s)
        extra = np.sign([len({line[1] for line in lines}) - n for n, lines in results])
        print(f"{'with' if told else 'without'} --speakers, {cost:.3f} CPU-seconds a second")
        print(f"  lines right {share([right(lines) for _, lines in results])}")
        print(f"  {len(results)} talks: {sum(extra < 0)} with too few, {sum(extra > 0)} too many")
        for count in range(2, 7):
            print(f"  {count} people: {share([right(x) for n, x in results if n == count])}")
    print(f"lines' quartiles {np.quantile(lengths_s, [0.25, 0.5, 0.75]).round(1)} s")
    alone = [[clip] for own in people.values() for clip in own]
    joined = [own for own in people.values() if len(own) > 1]
    for kind, cases in ("clips", alone), ("talks joined from one person's clips", joined):
        split = [x[0][0] for x in cases if len({line[1] for line in attributed(x, cache)}) > 1]
        print(f"{len(split)} of {len(cases)} {kind} are split {split}")


def mouths(clips, cache):
    wrong, count = [], 0
    for _, media in clips:
        gestures, (speech, lines) = tokenize(media, keypoints(media, cache)), heard(media, cache)
        count += len(lines)
        for cue in lines:
            spoken_over = share_spoken(speech, cue.start_s, cue.end_s)
            if is_voice_over(gestures, cue.start_s, cue.end_s, spoken_over):
                wrong.append(media.path.stem)
    print(f"taken for voice-overs: {len(wrong)} of {count} lines in {len(clips)} clips {wrong}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", choices=["train", "test"], default="test")
    parser.add_argument("--only", choices=["voices", "mouths"])
    parser.add_argument("--cache", type=Path, help="keeps the words and keypoints for the next run")
    options = parser.parse_args()
    split = json.loads((DATA / "split.json").read_text())
    side = [(x["speaker"], probe(DATA / n)) for n, x in split.items() if x["split"] == options.side]
    with tempfile.TemporaryDirectory() as scratch:
        cache = options.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        for measure in (voices, mouths):
            if options.only in (None, measure.__name__):
                measure(side, cache)
