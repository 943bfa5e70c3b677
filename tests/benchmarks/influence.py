"""What the prosody model changes in a finished dub of the test clips.

Usage: influence.py [FOLDER]   (keeps the tracked clips there)
"""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from subjects import subjects

from cospeech import prosody_model
from cospeech.pitch import track_pitch
from cospeech.speech.direction import intone, propose
from cospeech.speech.following import hands_in
from cospeech.speech.performance import perform
from cospeech.speech.phrasing import deliver
from cospeech.speech.reading import read
from cospeech.stages.speak import speak
from cospeech.stages.style import style
from cospeech_models.kokoro import RATE_HZ


def styled_lines(folder):
    model = prosody_model.load(None)
    for subject in subjects(folder / "test"):
        for line in subject.ingested.lines:
            hands, _ = hands_in(line, subject.gestures, subject.media.duration_s)
            if hands.speed is not None and (styled := style(line, subject.gestures, model)):
                yield subject, line, hands, styled


def survival(lines):
    """The slope of what is finally spoken on what the decoder asked for."""
    asked, got = defaultdict(list), defaultdict(list)
    for _, line, hands, styled in lines:
        name, proposing = line.voice.name, partial(propose, styled)
        timed = deliver(read(line.tokens, name), name, line.slot, hands, line.due_s, proposing)
        proposal = proposing(timed.reading)
        for phrase in timed.reading.phrases:
            for start_s in np.arange(phrase.start_s, phrase.end_s - 0.05, 0.05):
                for kept, delivery in ((asked, proposal), (got, timed)):
                    kept["duration"].append(np.log(delivery.stretch(start_s, start_s + 0.05)))
        intoned = intone(styled, timed, [accent.stroke for accent in timed.accents])
        for kept, saliences in ((asked, None), (got, hands.saliences)):
            ours, plain = (perform(one, line.slot, 0, saliences) for one in (intoned, timed))
            voiced = perform(timed, line.slot, 0, None).pitch_hz > 0
            kept["pitch"] += list(12 * np.log2(ours.pitch_hz[voiced] / plain.pitch_hz[voiced]))
            kept["energy"] += list((ours.energy - plain.energy)[voiced])
    for kind in asked:
        x, y = np.array(asked[kind]), np.array(got[kind])
        if not x.any():
            print(f"{kind}: the decoder asks for no change")
            continue
        print(
            f"{kind}: the decoder asks for {np.sqrt(np.mean(x**2)):.3f} RMS, "
            f"{x @ y / (x @ x):.0%} of it survives, correlation {np.corrcoef(x, y)[0, 1]:.2f}"
        )


def other_style(lines):
    """Each line again, with the style tokens of a line from half the list away."""
    pitches_st, moves_s = [], []
    for (subject, line, _, own), (*_, other) in zip(
        lines, lines[len(lines) // 2 :] + lines[: len(lines) // 2], strict=True
    ):
        say = partial(speak, line, subject.gestures, subject.media.duration_s)
        takes = say(own), say(replace(own, tokens=other.tokens))
        words = zip(*(take.line.words for take in takes), strict=True)
        tracks = [(take.line.start_s, *track_pitch(take.sound, RATE_HZ)) for take in takes]
        for pair in words:
            moves_s.append(pair[0].start_s - pair[1].start_s)
            heard = [
                hz[(hz > 0) & (start_s + at_s >= word.start_s) & (start_s + at_s < word.end_s)]
                for word, (start_s, at_s, hz) in zip(pair, tracks, strict=True)
            ]
            if min(map(len, heard)) >= 5:
                pitches_st.append(12 * np.log2(np.median(heard[0]) / np.median(heard[1])))
    print(
        f"Other style tokens move a word by {np.mean(np.abs(moves_s)) * 1000:.0f} ms and its "
        f"pitch by {np.mean(np.abs(pitches_st)):.2f} semitones, on average over {len(moves_s)}."
    )


def load(lines):
    for kind in lines[0][3].load:
        taken = sum(styled.load[kind] for *_, styled in lines)
        print(f"{kind} experts' shares:", " ".join(f"{n / taken.sum():.0%}" for n in taken))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lines = list(styled_lines(Path(sys.argv[1] if sys.argv[1:] else scratch)))
    print(f"{len(lines)} lines with hands in view")
    load(lines)
    survival(lines)
    other_style(lines)
