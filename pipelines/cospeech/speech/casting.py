"""Choosing the stock voice nearest a speaker's."""

from collections.abc import Collection, Sequence
from itertools import product, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cospeech.hearing import RATE_HZ
from cospeech.hearing.reference import cleanest_speech
from cospeech.hearing.speaker import embed
from cospeech.language import Language
from cospeech.pitch import CEILING_HZ, FLOOR_HZ, STEP_S, track_pitch
from cospeech.plan import MatchedVoice, Span, Voice
from cospeech.speech.voices import StockVoice, stock_voices

LEAST_VOICED_S = 0.4
GOOD_MOS = 4.6  # rougher voices are used only by name, or where the language has no better
MOS_MARGIN = 0.1  # and then only those this near its best
MAX_TRANSPOSE_ST = 5.0  # further than this, the pitch no longer suits the voice's timbre
SPARE_SHIFTS_ST, APART_ST = (0, -5, 5, -2.5, 2.5), 2.0
CLEAR_LEAN = 0.015
TRANSPOSE_COST = 0.015  # a semitone away counts as this much less similarity


class Speaker(NamedTuple):
    pitch_hz: float  # the median
    embedding: np.ndarray
    sound: np.ndarray  # the speech that these were taken from, at ``RATE_HZ``


def hear_speaker(recording: Path, speech: Sequence[Span]) -> Speaker | None:
    """None if nobody speaks."""
    sound = cleanest_speech(recording, speech)
    _, pitches_hz = track_pitch(sound, RATE_HZ)
    if np.count_nonzero(pitches_hz) * STEP_S < LEAST_VOICED_S:
        return None
    pitch_hz = np.median(pitches_hz[pitches_hz > 0]).clip(FLOOR_HZ, CEILING_HZ)
    return Speaker(round(float(pitch_hz), 1), embed(sound), sound)


def nearest_voice(
    speaker: Speaker | MatchedVoice, language: Language, taken: Collection[Voice] = ()
) -> Voice:
    """The nearest good voice of the language, at the speaker's pitch, and unlike the ``taken``."""
    pitch_hz, embedding = speaker.pitch_hz, np.asarray(speaker.embedding)
    used = {voice.name for voice in taken}
    if not (native := [voice for voice in _native(language) if voice.name not in used]):
        return spare_voice(language, taken)
    native = [voice for voice in native if voice.name[1] in _registers(embedding)] or native
    least_mos = min(GOOD_MOS, max(voice.mos for voice in native) - MOS_MARGIN)
    voice = max(
        (voice for voice in native if voice.mos >= least_mos),
        key=lambda voice: (
            voice.embedding @ embedding
            - TRANSPOSE_COST * abs(12 * np.log2(pitch_hz / voice.pitch_hz))
        ),
    )
    reach = 2 ** (MAX_TRANSPOSE_ST / 12)
    pitch_hz = min(max(pitch_hz, voice.pitch_hz / reach), voice.pitch_hz * reach)
    return Voice(name=voice.name, pitch_hz=round(pitch_hz, 1))


def spare_voice(language: Language, taken: Collection[Voice]) -> Voice:
    """The default, then the best of each register in turn, and then those at other pitches."""
    default = language.default_voice
    best = sorted(_native(language), key=lambda voice: (voice.name != default, -voice.mos))
    alike, unlike = (
        [v for v in best if (v.name[1] == default[1]) is same] for same in (True, False)
    )
    in_turn = [voice for pair in zip_longest(alike, unlike) for voice in pair if voice]
    sounds = [(one.name, one.pitch_hz or stock_voices()[one.name].pitch_hz) for one in taken]

    def clashes(option: tuple[float, StockVoice]) -> int:
        shift_st, voice = option
        others_st = (12 * np.log2(hz / voice.pitch_hz) for name, hz in sounds if name == voice.name)
        return sum(1 for other in others_st if not shift_st or abs(other - shift_st) < APART_ST)

    shift_st, voice = min(product(SPARE_SHIFTS_ST, in_turn), key=clashes)
    pitch_hz = round(voice.pitch_hz * 2 ** (shift_st / 12), 1) if shift_st else None
    return Voice(name=voice.name, pitch_hz=pitch_hz)


def _native(language: Language) -> list[StockVoice]:
    return [voice for voice in stock_voices().values() if voice.name[0] == language.voice_prefix]


def _registers(embedding: np.ndarray) -> str:
    """Whether the timbre is more like the female voices', the male voices' or either.

    By nearness and pitch alone, a man who raises his voice gets a woman's.
    """
    female, male = (
        np.mean([v.embedding @ embedding for v in stock_voices().values() if v.name[1] == kind])
        for kind in "fm"
    )
    return "fm" if abs(female - male) < CLEAR_LEAN else "f" if female > male else "m"
