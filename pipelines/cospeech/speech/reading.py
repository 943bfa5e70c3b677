"""The neutral reading of a line: where its words, stresses and silences fall.

Kokoro's sound runs about 40 ms ahead of its phonemes' frames, and a pause hides inside the last
phoneme before it. So the silences are read from the predicted energy, not from the punctuation.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy.ndimage import find_objects, label
from scipy.special import softmax

from cospeech.language import Token
from cospeech.speech import synthesis
from cospeech.speech.voices import style
from cospeech_models.kokoro import FRAME_S
from cospeech_models.kokoro.text import Encoding
from cospeech_models.melody import HEARD, STEP_S
from cospeech_models.timing import Stress

SOUND_LEAD_S = 0.04
VOICED_HZ = 50.0  # the predictor gives about 0 for no voice, and passes through low values
VOWEL_STEPS = 12  # an accent belongs early in a long vowel
FALL_S = 0.12  # the voice that an accent needs after its peak
EARLIEST_S = 0.03  # to get it, the peak may come this long before the vowel's centre
SILENT_ENERGY = -1.0  # vowels are near 7, weak consonants over 0, breaths about -3
ONSET_S, RELEASE_S = 0.02, 0.04  # faint sound either side of what the energy shows
SHORTEST_SILENCE_S = 0.09  # less is the closure of a stop
PAUSE_FRAMES = 18  # a word's end this long makes Kokoro pause
CLAUSE = 0.8  # the boundary strength of a comma
PUNCTUATION = ';:,.!?—…"()“”'


@dataclass(frozen=True)
class Phrase:
    """Words spoken without a pause, in the reading's own time."""

    words: range
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Reading:
    tokens: tuple[Token, ...]
    phonemes: str
    style: np.ndarray  # [256]
    encoding: Encoding
    frames: np.ndarray  # [phonemes + 2], with the pad at each end
    pitch_hz: np.ndarray  # [2 * frames]
    energy: np.ndarray  # [2 * frames]
    phrases: tuple[Phrase, ...]
    firsts: tuple[int, ...]  # each word's first place in ``frames``, and then their number
    word_starts_s: tuple[float, ...]
    stresses: tuple[tuple[Stress, ...], ...]  # each word's, in the reading's own time
    speed: float = 1  # over the voice's own

    def accentable(self, word: int) -> tuple[Stress, ...]:
        """An accent falls after its peak, which would turn a question into a statement."""
        return () if "?" in self.tokens[word].phonemes else self.stresses[word]

    @property
    def edges_s(self) -> np.ndarray:
        """When each phoneme's frames start, and the last one's end."""
        return FRAME_S * np.append(0, self.frames.cumsum())

    @property
    def length_s(self) -> float:
        """Pauses aside."""
        return sum(phrase.end_s - phrase.start_s for phrase in self.phrases)

    @property
    def pauses_s(self) -> tuple[float, ...]:
        pairs = zip(self.phrases, self.phrases[1:], strict=False)
        return tuple(after.start_s - before.end_s for before, after in pairs)


def read(
    tokens: Sequence[Token], voice: str, pause_after: Collection[int] = (), speed: float = 1
) -> Reading:
    """The voice's reading of the words, made to pause after those in ``pause_after``."""
    words = [
        token.phonemes + ("," if i in pause_after and token.boundary < CLAUSE else "")
        for i, token in enumerate(tokens)
    ]
    phonemes = " ".join(words)
    firsts = list(accumulate((len(word) + 1 for word in words), initial=1))
    lasts = [
        first + max(len(word.rstrip(PUNCTUATION)), 1) - 1
        for first, word in zip(firsts, words, strict=False)
    ]
    vector = style(voice, len(phonemes))
    encoding, frames = synthesis.encode(phonemes, vector, speed)
    for i in pause_after:
        frames[lasts[i]] += max(0, PAUSE_FRAMES - frames[lasts[i] : firsts[i + 1]].sum())
    pitch_hz, energy = synthesis.predict_contours(encoding, frames, vector)

    edges_s = FRAME_S * np.append(0, frames.cumsum())
    gaps = {
        i: gap
        for i, token in enumerate(tokens[:-1])
        if token.boundary > 0
        and (gap := _silence(energy, edges_s[lasts[i]], edges_s[firsts[i + 1]]))
    }
    phrases = _phrases(energy, gaps, len(tokens))
    strong = (pitch_hz >= VOICED_HZ) & (energy >= HEARD**0.5 * energy.max())
    starts_s, stresses = [], []
    for phrase in phrases:
        for i in phrase.words:
            start_s = edges_s[firsts[i]] - SOUND_LEAD_S if i > phrase.words[0] else phrase.start_s
            starts_s.append(float(np.clip(start_s, phrase.start_s, phrase.end_s)))
            centres_s = [_centre_s(edges_s, firsts[i] + at, energy) for at in tokens[i].stresses]
            stresses.append(
                tuple(_stress(at_s, starts_s[-1], phrase, strong) for at_s in centres_s)
            )
    return Reading(
        tuple(tokens),
        phonemes,
        vector,
        encoding,
        frames,
        pitch_hz,
        energy,
        phrases,
        tuple(firsts),
        tuple(starts_s),
        tuple(stresses),
        speed,
    )


def _centre_s(edges_s: np.ndarray, vowel: int, energy: np.ndarray) -> float:
    """Where a vowel is loudest. It sounds during the stress mark before it and its own frames."""
    first = max(0, round(edges_s[vowel - 1] / STEP_S) - 1)
    steps = np.arange(first, min(round(edges_s[vowel + 1] / STEP_S), first + VOWEL_STEPS))
    return float(np.average(steps + 0.5, weights=softmax(2 * energy[steps])) * STEP_S)


def _stress(centre_s: float, word_start_s: float, phrase: Phrase, strong: np.ndarray) -> Stress:
    """Near a phrase's end the voice fades, and leaves an accent little room to fall."""
    after = strong[round(centre_s / STEP_S) : round(phrase.end_s / STEP_S)]
    room_s = float(after.sum()) * STEP_S
    early_s = min(max(FALL_S - room_s, 0), EARLIEST_S)
    at_s = min(max(centre_s - early_s, word_start_s), phrase.end_s)
    return Stress(at_s, min(1.0, max(0.2, (room_s + early_s) / (2 * FALL_S))))


def _silence(energy: np.ndarray, from_s: float, to_s: float) -> tuple[float, float] | None:
    """The longest silence between two times, if it is long enough to be a pause."""
    first = round(from_s / STEP_S)
    runs = find_objects(label(energy[first : round(to_s / STEP_S) + 2] < SILENT_ENERGY)[0])
    steps = max((run for (run,) in runs), key=lambda run: run.stop - run.start, default=None)
    if steps is None or (steps.stop - steps.start) * STEP_S < SHORTEST_SILENCE_S:
        return None
    return (first + steps.start) * STEP_S + RELEASE_S, (first + steps.stop) * STEP_S - ONSET_S


def _phrases(
    energy: np.ndarray, gaps: dict[int, tuple[float, float]], words: int
) -> tuple[Phrase, ...]:
    sounding = np.flatnonzero(energy >= min(SILENT_ENERGY, energy.max()))
    start_s, first = max(0.0, float(sounding[0]) * STEP_S - ONSET_S), 0
    phrases = []
    for last, (end_s, next_s) in gaps.items():
        if end_s > start_s:
            phrases.append(Phrase(range(first, last + 1), start_s, end_s))
            start_s, first = next_s, last + 1
    end_s = min(float(sounding[-1] + 1) * STEP_S + RELEASE_S, len(energy) * STEP_S)
    return (*phrases, Phrase(range(first, words), start_s, max(end_s, start_s + STEP_S)))
