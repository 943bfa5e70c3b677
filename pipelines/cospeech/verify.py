"""A check by ear: transcribing each spoken line, to flag those that do not match.

Texts are compared by their phonemes, so a homophone, a figure or a name's spelling is no error.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex
import soundfile
import soxr
from rapidfuzz.distance import Levenshtein

from cospeech.hearing import RATE_HZ
from cospeech.hearing.whisper import WINDOW_S, Whisper
from cospeech.language import Language, language, pronounce
from cospeech.plan import Line, Note, Term
from cospeech.progress import track

_BETWEEN = np.zeros(RATE_HZ // 2, np.float32)  # two lines that are heard together
_QUOTE_CHARS = 300
# A line differs if this share of it is wrong, or this many phonemes of some short stretch.
_WRONG_SHARE, _LEAST_WRONG = 0.25, 3
_STRETCH, _WRONG_IN_STRETCH = 12, 7


@dataclass(frozen=True, eq=False)
class _Said:
    index: int
    sound: np.ndarray
    phonemes: str
    glossary: tuple[Term, ...]


def verify(
    lines: Sequence[Line], parts: Sequence[Path], lang: str, glossary: Sequence[Term]
) -> list[Line]:
    """The lines, with a ``misheard`` note on those that need one."""
    if not lines:
        return []
    spoken, whisper = language(lang), Whisper("whisper-base")
    said = (
        _said(index, line, part, spoken, glossary)
        for index, (line, part) in enumerate(zip(lines, parts, strict=True))
    )
    misheard: dict[int, str] = {}
    for batch in _batches(track("Listening", said, len(lines))):
        for one in _suspects(batch, whisper, spoken) if len(batch) > 1 else batch:
            heard = whisper.hear(one.sound, spoken.iso)
            if differs(one.phonemes, sounds(heard, spoken, one.glossary)):
                misheard[one.index] = heard
    return [_noted(line, misheard.get(index)) for index, line in enumerate(lines)]


def sounds(text: str, spoken: Language, glossary: Sequence[Term] = ()) -> str:
    phonemes = "".join(token.phonemes for token in pronounce(text, spoken, glossary))
    return regex.sub(r"[^\p{L}]|[ˈˌː]", "", phonemes).replace("ᵊ", "ə")


def differs(meant: str, heard: str) -> bool:
    return _too_wrong(_errors(meant, heard))


def _errors(meant: str, heard: str) -> np.ndarray:
    """How many edits fall on each phoneme that was meant."""
    errors = np.zeros(max(1, len(meant)))
    for edit in Levenshtein.editops(meant, heard):
        errors[min(edit.src_pos, len(errors) - 1)] += 1
    return errors


def _too_wrong(errors: np.ndarray) -> bool:
    least = min(_LEAST_WRONG, len(errors))
    worst = np.convolve(errors, np.ones(_STRETCH)).max()
    return bool(
        errors.sum() >= max(least, _WRONG_SHARE * len(errors)) or worst >= _WRONG_IN_STRETCH
    )


def _said(index: int, line: Line, part: Path, spoken: Language, glossary: Sequence[Term]) -> _Said:
    sound, rate_hz = soundfile.read(part, dtype="float32")
    terms = (*glossary, *(Term(term=term, say=say) for term, say in line.pronunciations.items()))
    return _Said(
        index, soxr.resample(sound, rate_hz, RATE_HZ), sounds(line.text, spoken, terms), terms
    )


def _batches(said: Iterable[_Said]) -> Iterator[list[_Said]]:
    """Whisper takes as long over a short line as over a full window."""
    batch, samples = list[_Said](), 0
    for one in said:
        if batch and samples + len(one.sound) + len(_BETWEEN) > WINDOW_S * RATE_HZ:
            yield batch
            batch, samples = [], 0
        batch.append(one)
        samples += len(one.sound) + len(_BETWEEN)
    yield batch


def _suspects(batch: Sequence[_Said], whisper: Whisper, spoken: Language) -> list[_Said]:
    """The lines that seem wrong when all are heard together."""
    heard = whisper.hear(
        np.concatenate([x for one in batch for x in (one.sound, _BETWEEN)]), spoken.iso
    )
    meant = [one.phonemes or " " for one in batch]
    errors = _errors("".join(meant), sounds(heard, spoken, batch[0].glossary))
    shares = np.split(errors, np.cumsum([len(one) for one in meant])[:-1])
    # An error at the edge of a line may have been counted for its neighbour.
    return [one for one, share in zip(batch, shares, strict=True) if _too_wrong(1.5 * share)]


def _noted(line: Line, heard: str | None) -> Line:
    notes = [note for note in line.notes if note.kind != "misheard"]
    if heard is not None:
        quote = (
            f"“{textwrap.shorten(heard, _QUOTE_CHARS, placeholder='…')}”" if heard else "nothing"
        )
        message = f"Whisper heard {quote}. Listen, and respell or reword what is unclear."
        notes.append(Note(kind="misheard", message=message))
    return line.model_copy(update={"notes": tuple(notes)})
