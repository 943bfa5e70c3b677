"""Text with its place in the video."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Cue:
    """Words to speak. `word_starts_s` holds one time per `text.split()` item, or is empty."""

    text: str
    start_s: float
    end_s: float
    speaker: str | None = None
    word_starts_s: tuple[float, ...] = ()
    source_text: str | None = None  # what ``text`` is a translation of


@dataclass(frozen=True)
class Script:
    """What is to be spoken. In an untimed script each cue is a paragraph, and its times are 0."""

    cues: tuple[Cue, ...]
    timed: bool = True
    # A dash or ">>" says that someone else speaks, but not who.
    turns: frozenset[Cue] = frozenset()
    # Whether the file gives all but a few words a time, so that those are no estimates.
    word_timed: bool = False

    @classmethod
    def from_cues(cls, cues: Iterable[Cue]) -> Script:
        return cls(tuple(cues))
