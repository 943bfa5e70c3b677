"""Speak: one line, timed to the hands. It depends on no other line."""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cospeech.gestures import Gestures
from cospeech.lines import ScriptLine
from cospeech.plan import CONTOUR_STEP_S, Line, Note, Prosody, Span, Word
from cospeech.speech.direction import Style, intone, propose
from cospeech.speech.following import hands_in
from cospeech.speech.matching import filtered, with_timbre
from cospeech.speech.performance import Performance, perform
from cospeech.speech.phrasing import Delivery, deliver
from cospeech.speech.reading import Reading, read
from cospeech.speech.splice import splice
from cospeech.speech.synthesis import vocode
from cospeech.speech.voices import stock_voices
from cospeech.watermark import marked
from cospeech_models import melody
from cospeech_models.kokoro import FRAME_S, RATE_HZ
from cospeech_models.timing import Hands

LATE_S = 0.25
PEAK = 0.99


@dataclass(frozen=True, eq=False)
class Spoken:
    line: Line
    sound: np.ndarray  # mono at RATE_HZ, from the line's start to its end


def speak(
    line: ScriptLine,
    gestures: Gestures | None,
    duration_s: float,
    style: Style | None = None,
    solver: bool = True,
    reading: Reading | None = None,
) -> Spoken:
    """With no ``gestures``, or no hands in view, the line gets its neutral reading.

    With no ``style`` the solver works alone. Without the ``solver``, the decoder does.
    ``reading`` is the line's neutral one, if it is at hand.
    """
    hands, unseen = hands_in(line, gestures, duration_s)
    name = line.voice.name
    reading = neutral = reading or read(line.tokens, name, speed=line.speed)
    strokes = {apex_s: stroke for stroke, apex_s in enumerate(hands.apexes_s)}
    pins = {word: None if at_s is None else strokes.get(at_s) for word, at_s in line.pins}
    fit = partial(deliver, reading, name, line.slot, hands, line.due_s, pins=pins)
    if style is None or hands.speed is None:
        delivery = fit()
    elif solver:
        delivery = fit(partial(propose, style))
        delivery = intone(style, delivery, [accent.stroke for accent in delivery.accents])
    else:
        delivery = intone(style, propose(style, reading), range(len(hands.apexes_s)))
    own_hz = stock_voices()[name].pitch_hz
    transpose_st = 12 * math.log2((line.voice.pitch_hz or own_hz) / own_hz)
    saliences = hands.saliences if solver and hands.speed is not None else None
    played = perform(delivery, line.slot, transpose_st, saliences)

    reading = delivery.reading
    seed = zlib.crc32(reading.phonemes.encode())
    vector = with_timbre(reading.style, line.matched.timbre) if line.matched else reading.style
    wave = vocode(reading.encoding, played.frames, played.pitch_hz, played.energy, vector, seed)
    sound = splice(wave, played.takes)
    if line.matched:
        sound = marked(filtered(sound, line.matched))
    sound *= PEAK / max(PEAK, np.abs(sound).max())

    words = tuple(_words(delivery, played, hands, dict(line.pins)))
    start_s, end_s = words[0].start_s, words[-1].end_s
    text = " ".join(word.text for word in words)
    planned = Line(
        id=line.id,
        text=text,
        source_text=line.source_text or text,
        speaker=line.speaker,
        voice=line.voice,
        speed=line.speed,
        cue=line.cue,
        slot=Span(start_s=round(line.slot.start_s, 3), end_s=round(line.slot.end_s, 3)),
        start_s=start_s,
        end_s=end_s,
        words=words,
        notes=(*_notes(line, words, duration_s), *unseen),
        prosody=_prosody(neutral, delivery, played, start_s, len(sound) / RATE_HZ),
    )
    return Spoken(planned, sound)


def _words(
    delivery: Delivery, played: Performance, hands: Hands, pins: dict[int, float | None]
) -> Iterator[Word]:
    apexes_s = {a.word: hands.apexes_s[a.stroke] for a in reversed(delivery.accents)}
    for take in played.takes:
        edges_s = np.append(played.word_starts_s[take.words], take.end_s) + take.shift_s
        for word, start_s, end_s in zip(take.words, edges_s, edges_s[1:], strict=False):
            yield Word(
                text=delivery.reading.tokens[word].text,
                start_s=round(start_s, 3),
                end_s=round(end_s, 3),
                apex_s=apexes_s.get(word),
                pinned=word in pins and pins[word] == apexes_s.get(word),
            )


def _notes(line: ScriptLine, words: Sequence[Word], duration_s: float) -> Iterator[Note]:
    for word, apex_s in line.pins:
        if not words[word].pinned:
            message = f"{words[word].text!r} cannot reach the stroke at {apex_s} s."
            yield Note(kind="pin_missed", message=f"{message} Change the slot, speed or text.")
    if line.slot.excess:
        syllables = math.ceil(line.slot.excess * sum(token.syllables for token in line.tokens))
        cut = "1 syllable" if syllables <= 1 else f"{syllables} syllables"
        yield Note(kind="too_long", message=f"Too long for its time: cut {cut}.")
    if (late_s := line.slot.start_s - line.cue.start_s) > LATE_S:
        yield Note(kind="late", message=f"Starts {late_s:.1f} s late, after the line before it.")
    if (over_s := words[-1].end_s - duration_s) > 0:
        yield Note(kind="past_end", message=f"Runs {over_s:.2f} s past the video's end.")
    if guessed := " ".join(token.text for token in line.tokens if token.romanised):
        yield Note(kind="romanised", message=f"The sound of {guessed} is a guess: respell it.")


def _prosody(
    neutral: Reading, delivery: Delivery, played: Performance, start_s: float, length_s: float
) -> Prosody:
    heard_s = start_s + CONTOUR_STEP_S * np.arange(math.ceil(length_s / CONTOUR_STEP_S))
    pitch_hz, energy = np.zeros((2, len(heard_s)))
    for take in played.takes:
        at_s = heard_s - take.shift_s
        inside = (at_s >= take.start_s) & (at_s < take.end_s)
        steps = (at_s[inside] / melody.STEP_S).astype(int)
        pitch_hz[inside], energy[inside] = played.pitch_hz[steps], played.energy[steps]
    spoken_s = sum(take.end_s - take.start_s for take in played.takes)
    return Prosody(
        rate=round(delivery.reading.length_s / spoken_s, 2),
        neutral_s=round(neutral.length_s, 4),
        pauses_s=tuple(round(pause_s, 4) for pause_s in neutral.pauses_s),
        phonemes=delivery.reading.phonemes,
        durations_s=(played.frames[1:-1] * FRAME_S).round(3).tolist(),
        pitch_hz=pitch_hz.round().astype(int).tolist(),
        energy=tuple(energy.round(1).tolist()),
    )
