"""From the script's sentences to lines with their slots, each of which can be spoken alone."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import accumulate

import numpy as np

from cospeech.errors import ScriptError
from cospeech.language import Language, Token, pronounce
from cospeech.language.alphabet import with_stress
from cospeech.parallel import sharing_cores
from cospeech.plan import MatchedVoice, Span, Term, Voice
from cospeech.script.cues import Cue
from cospeech.spans import within
from cospeech.speech.choice import Choice
from cospeech.speech.reading import read
from cospeech.speech.shelf import Shelf
from cospeech.speech.voices import stock_voices
from cospeech_models.slots import Need, Slot, assign_slots

# Kokoro takes 510, but hurries through its longest texts, and a line's memory grows with it.
MAX_PHONEMES = 300
MAX_WORD_PHONEMES = 500


@dataclass(frozen=True)
class ScriptLine:
    """A line that is ready to be spoken."""

    id: str
    tokens: tuple[Token, ...]
    due_s: tuple[float, ...]  # when the script has each token
    speaker: str | None
    voice: Voice
    cue: Span
    slot: Slot
    matched: MatchedVoice | None = None  # the one that ``voice.matched`` names
    source_text: str | None = None  # if it is a translation
    spoken_over: float = 0  # the share of its cue in which the original has speech
    speed: float = 1
    pins: tuple[tuple[int, float | None], ...] = ()  # words, each with its apex or with none

    @property
    def timbre(self) -> np.ndarray:
        """The embedding of the speaker whom the line sounds like."""
        return np.array((self.matched or stock_voices()[self.voice.name]).embedding)

    @property
    def seed(self) -> int:
        return zlib.crc32(" ".join(token.phonemes for token in self.tokens).encode())


@dataclass(frozen=True)
class Piece:
    tokens: tuple[Token, ...]
    due_s: tuple[float, ...]
    end_s: float
    cue: Cue  # the sentence that it is part of


def cut_lines(
    sentences: Sequence[Cue],
    language: Language,
    voice: Voice,
    duration_s: float,
    matched: MatchedVoice | None = None,
    *,
    choices: Mapping[str | None, Choice] | None = None,
    glossary: Sequence[Term] = (),
    speech: Sequence[Span] = (),
    shelf: Shelf | None = None,
) -> tuple[ScriptLine, ...]:
    """A speaker who has none of the ``choices`` gets ``voice``."""

    def choice(piece: Piece) -> Choice:
        return (choices or {}).get(piece.cue.speaker, Choice(voice, matched))

    pieces = [piece for cue in sentences for piece in _split(pronounced(cue, language, glossary))]
    if not pieces:
        raise ScriptError("the script has no words to speak. Check that it is the right file.")
    tokens = [token for piece in pieces for token in piece.tokens]
    if 2 * sum(token.romanised for token in tokens) > len(tokens):
        raise ScriptError(
            f"the script is written in letters that {language.name} does not use. "
            "Name its language with --from to have it translated."
        )
    ids, needs = [f"{number + 1:04}" for number in range(len(pieces))], []
    readings = sharing_cores(lambda piece: read(piece.tokens, choice(piece).voice.name), pieces)
    for line_id, piece, reading in zip(ids, pieces, readings, strict=True):
        if shelf:
            shelf.put(line_id, reading)
        needs.append(Need(piece.due_s[0], piece.end_s, reading.length_s, reading.pauses_s))
    slots = assign_slots(needs, duration_s)
    return tuple(
        ScriptLine(
            line_id,
            piece.tokens,
            tuple(map(float, piece.due_s)),
            piece.cue.speaker,
            choice(piece).voice,
            Span(start_s=round(piece.due_s[0], 3), end_s=round(piece.end_s, 3)),
            # NumPy's floats round otherwise than Python's, which a stored line comes back with.
            Slot(*map(float, astuple(slot))),
            choice(piece).matched,
            piece.cue.source_text,
            share_spoken(speech, piece.due_s[0], piece.end_s),
        )
        for line_id, piece, slot in zip(ids, pieces, slots, strict=True)
    )


def share_spoken(speech: Sequence[Span], start_s: float, end_s: float) -> float:
    spoken_s = sum(span.duration_s for span in within(speech, start_s, end_s))
    return round(float(spoken_s / max(end_s - start_s, 1e-3)), 2)


def pronounced(cue: Cue, language: Language, glossary: Sequence[Term]) -> Piece:
    tokens = pronounce(cue.text, language, glossary)
    if cue.word_starts_s:
        firsts = list(accumulate((len(token.text.split()) for token in tokens), initial=0))
        due_s = [cue.start_s, *(cue.word_starts_s[first] for first in firsts[1:-1])]
    else:
        before = np.cumsum([0, *(len(token.phonemes) + 1 for token in tokens)])
        due_s = np.interp(before[:-1], before[[0, -1]], [cue.start_s, cue.end_s]).tolist()
    return Piece(tokens, tuple(due_s), cue.end_s, cue)


def stressed(token: Token, language: Language) -> Token:
    """The word with a vowel that can take an accent, even if it is "the"."""
    if token.stresses:
        return token
    phonemes = with_stress(token.phonemes, language)
    stresses = tuple(place + 1 for place, symbol in enumerate(phonemes) if symbol == "ˈ")
    return replace(token, phonemes=phonemes, stresses=stresses)


def _split(piece: Piece) -> Iterator[Piece]:
    """Figures can make a short sentence long to say. It is cut at its best boundaries."""
    tokens, due_s = piece.tokens, piece.due_s
    ends = np.cumsum([0, *(len(token.phonemes) + 1 for token in tokens)])
    if len(tokens) == 1 and ends[-1] > MAX_WORD_PHONEMES:
        raise ScriptError(
            f"the word {tokens[0].text[:30]!r}… at {due_s[0]:.1f} s is too long to speak. "
            "Break it up with spaces."
        )
    if len(tokens) > 1 and ends[-1] > MAX_PHONEMES:
        cut = max(
            range(1, len(tokens)),
            key=lambda i: (
                tokens[i - 1].boundary
                + 0.2 * bool(tokens[i - 1].stresses)
                - 1.5 * abs(ends[i] / ends[-1] - 0.5)
            ),
        )
        yield from _split(Piece(tokens[:cut], due_s[:cut], due_s[cut], piece.cue))
        yield from _split(Piece(tokens[cut:], due_s[cut:], piece.end_s, piece.cue))
    elif tokens:
        yield piece
