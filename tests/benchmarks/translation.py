"""English clips dubbed into French, Spanish and French scripts, and what --verify makes of them.

Usage: translation.py [FOLDER]   (keeps each finished step there)
"""

import json
import sys
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from recordings import DATA, TEXTS, split
from scipy.stats import binomtest
from subjects import kept, script_of

from cospeech.dubbing import voice_over, watch
from cospeech.evaluation.apexes import Reference
from cospeech.evaluation.pooling import pooled
from cospeech.evaluation.table import as_markdown
from cospeech.evaluation.tally import RATE_HZ, tally
from cospeech.language import language
from cospeech.media.probe import probe
from cospeech.media.sound import read_sound
from cospeech.options import Options
from cospeech.outputs import Outputs, staged
from cospeech.stages.ingest import ingest
from cospeech.verify import verify
from cospeech_models.timing import FASTEST

# Clips of about ten seconds with many apexes, from six speakers.
CLIPS = (
    "video/cropped/pats_noah1.mp4",
    "video/cropped/pats_noah2.mp4",
    "video/cropped/pats_noah5.mp4",
    "video/cropped/pats_seth3.mp4",
    "video/cropped/talkcuts_ann5.mp4",
    "video/cropped/talkcuts_ann8.mp4",
    "video/g2s_clip5_nun.mp4",
    "video/speakervid_side4.mp4",
)
MATCHED = CLIPS[5]  # in the default voice; the others are in the language's stock voice
SENTENCES = json.loads(Path(__file__).with_name("sentences.json").read_bytes())
CHARS_PER_S = 17
ROWS = {"English into French": "fr", "Spanish script": "es", "French script": "fr"}


def scripts(lang, clips):
    """For each clip, the next sentences that fill it."""
    left = deque(SENTENCES[lang])
    for name in clips:
        text, chars = "", probe(DATA / name).duration_s * CHARS_PER_S
        for sentence in list(left):
            if len(text) < 0.9 * chars and len(text + sentence) <= 1.05 * chars:
                text += sentence + " "
                left.remove(sentence)
                left.append(sentence)
        yield text


def dubbed(folder, name, lang, text, out):
    """With no ``text``, the clip's own speech is transcribed and translated."""
    media = probe(DATA / name)
    gestures = kept(folder / f"{Path(name).stem}.pickle", partial(watch, media))
    voice = None if name == MATCHED else language(lang).default_voice
    script = text and script_of(folder, name, text)
    ingested = ingest(media, Options(script, voice, lang, translator="t5-small"))
    with staged(out, []) as outputs:
        plan = voice_over(media, ingested, gestures, outputs, folder)
    return plan, gestures.speed


def dubs(folder, row, lang, clips, texts):
    """Each clip's video, plan and hand speed."""
    for name, text in zip(clips, texts, strict=True):
        out = folder / f"{row} {Path(name).stem}.mp4"
        made = partial(dubbed, folder, name, lang, text, out)
        yield out, *kept(out.with_suffix(".dub.pickle"), made)


def judged(out, plan, reference):
    return tally(read_sound(out, RATE_HZ), plan, reference, None, False, "whisper-small")


def share(flags):
    low, high = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    return f"{sum(flags)} of {len(flags)} ({low:.0%} to {high:.0%})"


def flagged(folder, made):
    """Which lines get a note: as spoken, with their last third cut, and with another's text."""
    lines = [line for _, plan, _ in made for line in plan.lines]
    parts = [Outputs.of(out).part(line.id) for out, plan, _ in made for line in plan.lines]
    cut = [folder / f"cut{number}.flac" for number in range(len(parts))]
    for part, path in zip(parts, cut, strict=True):
        sound, rate_hz = soundfile.read(part)
        soundfile.write(path, sound[: len(sound) * 2 // 3], rate_hz)
    cases = {"good": (lines, parts), "cut": (lines[::2], cut[::2])}
    cases["wrong"] = (lines[1::2], parts[:-1:2])
    return {
        case: [
            any(note.kind == "misheard" for note in line.notes)
            for line in verify(*given, made[0][1].lang, ())
        ]
        for case, given in cases.items()
    }


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    apexes_s, tallies, made = split("test"), {}, {}
    for row, lang in ROWS.items():
        texts = scripts(lang, CLIPS) if "script" in row else [None] * len(CLIPS)
        made[row], tallies[row] = list(dubs(folder, row, lang, CLIPS, texts)), []
        for name, (out, plan, speed) in zip(CLIPS, made[row], strict=True):
            judge = partial(judged, out, plan, Reference(tuple(apexes_s[name]), speed))
            tallies[row].append(kept(out.with_suffix(".tally.pickle"), judge))
        plans = [plan for _, plan, _ in made[row]]
        rates = [line.prosody.rate for plan in plans for line in plan.lines]
        fill = np.array(
            [
                sum(x.prosody.neutral_s + sum(x.prosody.pauses_s) for x in plan.lines)
                / plan.video.duration_s
                for plan in plans
            ]
        )
        over_s = max(plan.lines[-1].end_s - plan.video.duration_s for plan in plans)
        print(
            f"{row}: {share([round(rate, 2) <= FASTEST for rate in rates])} lines at or under "
            f"{FASTEST}, fastest {max(rates):.2f}; neutral reading {fill.min():.0%} to "
            f"{fill.max():.0%} of a clip; at most {over_s:.1f} s past its end"
        )
    print(as_markdown({row: pooled(clips) for row, clips in tallies.items()}))
    english = dubs(folder, "English script", "en", CLIPS[:4], [TEXTS[name] for name in CLIPS[:4]])
    for row, some in (made | {"English script": list(english)}).items():
        flags = kept(folder / f"{row}.flags.pickle", partial(flagged, folder, some))
        print(f"{row}, flagged:", "; ".join(f"{case} {share(x)}" for case, x in flags.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
