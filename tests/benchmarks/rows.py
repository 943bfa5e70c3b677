"""One way of dubbing the test clips, measured. The benchmarks' tables have a row for each."""

import os
from dataclasses import replace
from functools import partial

from subjects import kept, subjects

from cospeech import prosody_model
from cospeech.evaluation.alignment import contour
from cospeech.evaluation.conditions import measure_original, shuffled
from cospeech.evaluation.own_words import own_words, same_text
from cospeech.evaluation.pooling import pooled
from cospeech.evaluation.table import as_markdown
from cospeech.evaluation.tally import RATE_HZ, tally_sound
from cospeech.media.sound import read_sound
from cospeech.speech.casting import nearest_voice


def in_stock_voice(ingested):
    """The same lines in the stock voice nearest the speaker's, which their slots were set for."""
    lines = (
        replace(line, voice=nearest_voice(line.matched, ingested.language), matched=None)
        if line.matched
        else line
        for line in ingested.lines
    )
    return replace(ingested, lines=tuple(lines))


def dubs(folder, model=None, solver=True, gestures="on", same=False, words=True):
    """Without ``words`` Whisper does not listen, which saves a third of the time."""
    model = prosody_model.load(model)
    tallies, out = [], folder / f"dub-{os.getpid()}.mp4"
    for number, subject in enumerate(subjects(folder / "test")):
        ingested = subject.ingested
        if same:
            own = kept(folder / "test" / f"{number}.words.pickle", partial(own_words, subject))
            if not own.cues or own.lang != "en":
                continue
            ingested = same_text(subject, own)
        wrong = shuffled(subject.gestures, subject.media.duration_s, seed=number)
        shown = {"on": subject.gestures, "off": None, "shuffled": wrong}[gestures]
        plan = subject.dub(replace(in_stock_voice(ingested), model=model), shown, out, solver)
        if words:
            tallies.append(subject.measure(out, plan, same))
        else:
            sound = read_sound(out, RATE_HZ)
            pitch = contour(sound, RATE_HZ)
            tallies.append(tally_sound(sound, pitch, subject.reference, plan.video.duration_s))
    return tallies


def speakers(folder):
    return [measure_original(one, None) for one in subjects(folder / "test") if one.original]


def measure(folder, rows):
    """Print and return each row's tallies. ``folder`` keeps them: delete it to measure anew."""
    folder.mkdir(parents=True, exist_ok=True)
    tallies = {
        name: kept(folder / f"{name}.pickle", partial(row, folder)) for name, row in rows.items()
    }
    print(as_markdown({name: pooled(row) for name, row in tallies.items()}), end="\n\n")
    return tallies
