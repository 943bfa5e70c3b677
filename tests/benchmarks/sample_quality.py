"""MOS, WER and offset of the start of a dubbed talk, whatever made the dub."""

import numpy as np
import pysubs2

from cospeech.evaluation import alignment, judges
from cospeech.evaluation.tally import RATE_HZ
from cospeech.media.sound import read_sound

SAMPLE_S = 120  # all of the 100 s talk, whose clips the longer one repeats


def judge(talk, dub):
    """Cells for the table. The apexes are those that split.json gives for the talk's clips."""
    cues = [cue for cue in pysubs2.load(talk.script) if cue.end <= 1000 * SAMPLE_S]
    sound = read_sound(dub, RATE_HZ)
    starts = [cue.start * RATE_HZ // 1000 for cue in cues]
    if talk.duration_s > SAMPLE_S:
        sound = sound[: cues[-1].end * RATE_HZ // 1000]
    mos = np.mean([judges.mos(line) for line in np.split(sound, starts[1:])])
    errors, words = judges.word_errors(" ".join(cue.plaintext for cue in cues), judges.hear(sound))
    offsets_s = alignment.offsets_s(talk.apexes_s, alignment.contour(sound, RATE_HZ))
    wer = f"{errors / words:.1%} of {words}"
    return f"{mos:.2f}", wer, f"{offsets_s.mean():.3f} of {len(offsets_s)}"
