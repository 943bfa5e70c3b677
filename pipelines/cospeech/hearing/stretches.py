"""How the original sounds during each sentence, in stretches of one voice."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cospeech.hearing import RATE_HZ
from cospeech.hearing.reference import LEAST_EXCERPT_S, LEAST_SPEECH_SHARE
from cospeech.hearing.speaker import PIECE_S, embed_pieces
from cospeech.hearing.speech import speech_share
from cospeech.media.sound import BLOCK_S, sound_blocks
from cospeech.plan import Span
from cospeech.script import Cue
from cospeech.spans import within
from cospeech_models.diarization import Sample, find_changes

MOST_HEARD_S = 30.0  # of one sentence
PAUSE_REACH_S, DROWNED_S = 0.6, 0.9
UNHEARD = Sample(np.zeros(256, np.float32), 0.0)


class Stretch(NamedTuple):
    start_s: float
    sample: Sample


def hear_stretches(
    recording: Path, speech: Sequence[Span], sentences: Sequence[Cue]
) -> Iterator[list[Stretch]]:
    """At least one for each of the sentences, which are in order. The file is read once."""
    blocks = sound_blocks(recording, RATE_HZ) if speech else iter(())
    held: deque[np.ndarray] = deque(maxlen=int(MOST_HEARD_S / BLOCK_S) + 2)
    read = 0  # samples
    for cue in sentences:
        end_s = min(cue.end_s, cue.start_s + MOST_HEARD_S)
        while read < end_s * RATE_HZ and (block := next(blocks, None)) is not None:
            held.append(block)
            read += len(block)
        recent = np.concatenate([np.zeros(0, np.float32), *held])
        spans = within(speech, max(0, cue.start_s), min(end_s, read / RATE_HZ))
        runs = (np.arange(round(x.start_s * RATE_HZ), round(x.end_s * RATE_HZ)) for x in spans)
        places = np.concatenate([np.zeros(0, int), *runs])
        yield _stretches(recent[places - read], places / RATE_HZ, cue.start_s)


def _stretches(sound: np.ndarray, times_s: np.ndarray, start_s: float) -> list[Stretch]:
    heard_s = len(sound) / RATE_HZ
    if heard_s < LEAST_EXCERPT_S or not sound.std():
        return [Stretch(start_s, UNHEARD)]
    pieces = embed_pieces(sound)
    if (share := speech_share(sound)) < LEAST_SPEECH_SHARE:
        # Words under laughter or music may be enough to know someone by, but make nobody new.
        return [Stretch(start_s, Sample(pieces.mean(axis=0), min(share * heard_s, DROWNED_S)))]
    changes = find_changes(pieces)
    middles_s = np.linspace(PIECE_S / 2, heard_s - PIECE_S / 2, len(pieces))
    edges = zip([-1, *changes, len(pieces)], [0, *middles_s[changes], heard_s], strict=True)
    return [
        Stretch(
            _after_pause(times_s, from_s) if from_s else start_s,
            Sample(pieces[before + 1 : stop].mean(axis=0), float(to_s - from_s)),
        )
        for (before, from_s), (stop, to_s) in pairwise(edges)
    ]


def _after_pause(times_s: np.ndarray, heard_s: float) -> float:
    """The time that far into the speech, or the end of a pause nearby, where voices do change."""
    at = round(heard_s * RATE_HZ)
    resumed = 1 + np.flatnonzero(np.diff(times_s) > 2 / RATE_HZ)
    near = resumed[np.abs(resumed - at) < PAUSE_REACH_S * RATE_HZ]
    return round(float(times_s[min(near, key=lambda one: abs(one - at), default=at)]), 3)
