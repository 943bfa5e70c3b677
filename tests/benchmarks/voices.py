"""Dubs in the speaker's own voice: the test clips, read speech, and spoilt references.

Usage: voices.py [FOLDER]   (keeps each finished step there)
"""

import csv
import json
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile
from recordings import DATA, split
from rows import in_stock_voice, measure
from scipy.signal import fftconvolve
from second_encoder import share_right, voiceprint
from subjects import kept, subjects

from cospeech import prosody_model
from cospeech.evaluation.tally import RATE_HZ, Original
from cospeech.hearing.speaker import embed
from cospeech.media.sound import read_sound
from cospeech.stages.ingest import ingest
from cospeech.stages.speak import speak

NOISE_DB, ECHO_S = 5, 0.8  # the speech's level over the noise; the time to fall by 60 dB


def readers():
    """Each reader's recordings, longest first, if they have more than one."""
    recordings = defaultdict(list)
    with (DATA / "voices" / "transcripts.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            recordings[row["speaker"]].append(DATA / "voices" / row["file"])
    return {
        reader: sorted(paths, key=lambda path: -soundfile.info(path).duration)
        for reader, paths in recordings.items()
        if len(paths) > 1
    }


def spoilt(recording, how, folder):
    sound, random = read_sound(recording, RATE_HZ), np.random.default_rng(0)
    if how == "noisy":
        sound = sound + random.normal(0, sound.std() * 10 ** (-NOISE_DB / 20), len(sound))
    else:
        decay = 10 ** (-3 * np.arange(ECHO_S * RATE_HZ) / (ECHO_S * RATE_HZ))
        tail = random.normal(size=len(decay)) * decay
        sound = fftconvolve(sound, np.append(1, tail / np.linalg.norm(tail)))
    soundfile.write(folder / f"{how}.wav", sound / np.abs(sound).max(), RATE_HZ)
    return folder / f"{how}.wav"


def dubbed(subject, ingested, folder):
    out = folder / "voice.mp4"
    plan = subject.dub(replace(ingested, model=prosody_model.load(None)), subject.gestures, out)
    sound = read_sound(out, RATE_HZ)
    return subject.measure(out, plan, same_words=False), sound, bool(plan.voices)


def clips(folder):
    return [dubbed(subject, subject.ingested, folder) for subject in subjects(folder / "test")]


def read(folder, how=None):
    """A test clip in each reader's voice, from one recording, and scored against the next."""
    videos = (one for one in subjects(folder / "test") if 7 < one.media.duration_s < 12)
    results = []
    for subject, (reference, other, *_) in zip(cycle(videos), readers().values(), strict=False):
        voice = spoilt(reference, how, folder) if how else reference
        ingested = ingest(subject.media, replace(subject.options, voice=voice))
        subject = replace(subject, original=Original.of(read_sound(other, RATE_HZ)))
        results.append(dubbed(subject, ingested, folder))
    return results


def identify(folder, dubs):
    sides = json.loads((DATA / "split.json").read_text())
    real = {DATA / name: sides[name]["speaker"] for name in split("test")}
    sources = [*real, *(paths[0] for paths in readers().values())]
    real |= {path: reader for reader, paths in readers().items() for path in paths}

    def prints(paths, sounds):
        return [(real[p], str(p), voiceprint(s)) for p, s in zip(paths, sounds, strict=True)]

    def heard(part):
        return prints(real, [part(read_sound(path, RATE_HZ)) for path in real])

    known = kept(folder / "known.pickle", lambda: heard(lambda sound: sound))
    firsts = kept(folder / "firsts.pickle", lambda: heard(lambda s: s[: len(s) // 2]))
    seconds = kept(folder / "seconds.pickle", lambda: heard(lambda s: s[len(s) // 2 :]))
    tried = prints(sources, [sound for _, sound, _ in (*dubs["clips"], *dubs["read"])])
    print(f"| Among {len(set(real.values()))} speakers | Clips | Read |\n" + "| --- " * 3 + "|")
    for name, right in {
        "real speech, half against half": share_right(seconds, firsts, False),
        "dubs, centred apart": share_right(tried, known, True),
        "dubs, centred as real speech": share_right(tried, known, False),
    }.items():
        parts = np.split(right, [len(dubs["clips"])])
        print(f"| {name} | {' | '.join(f'{x.sum()} of {len(x)}' for x in parts)} |")
    pairs = [[embed(read_sound(p, RATE_HZ)) for p in paths[:2]] for paths in readers().values()]
    print(f"\nSIM of a reader's two real recordings: {np.mean([a @ b for a, b in pairs]):.2f}")


def time_speaking(folder):
    spent_s = {"matched": 0.0, "stock": 0.0}
    for subject in islice(subjects(folder / "test"), 6):
        for kind, ingested in zip(
            spent_s, (subject.ingested, in_stock_voice(subject.ingested)), strict=True
        ):
            for line in ingested.lines:
                started_s = time.process_time()
                speak(line, subject.gestures, subject.media.duration_s)
                spent_s[kind] += time.process_time() - started_s
    print(f"Speaking takes {spent_s['matched'] / spent_s['stock']:.2f} of a stock voice's time")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    rows = {"clips": clips, "read": read}
    rows |= {how: partial(read, how=how) for how in ("noisy", "echoing")}
    dubs = {
        name: kept(folder / f"{name}.dubs.pickle", partial(row, folder))
        for name, row in rows.items()
    }
    measure(folder, {name: lambda _, row=row: [x[0] for x in row] for name, row in dubs.items()})
    for name, row in dubs.items():
        print(f"{name}: {sum(not matched for *_, matched in row)} fell back to a stock voice")
    identify(folder, dubs)
    time_speaking(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
