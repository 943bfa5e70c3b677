"""The plan: everything that a dub decided, as saved in ``OUT.plan.json``.

Times are seconds from the video's first frame.
"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    from cospeech.media.probe import Media

CONTOUR_STEP_S = 0.025


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Span(Record):
    start_s: float
    end_s: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


class Stroke(Record):
    """One movement of a hand. Its apex is the instant of highest speed."""

    start_s: float
    apex_s: float
    end_s: float
    hand: Literal["left", "right"]
    size: float  # the wrist's path, in shoulder widths
    confidence: float = 1  # that the hand made it, and not the tracker
    surprisal: float | None = None  # in bits, of the cell that the hand ends in; None until scored
    salience: float  # how much the stroke deserves an accent, from 0 to 1


class Voice(Record):
    name: str  # a stock voice. Under a matched one, it gives only the accent and the melody
    pitch_hz: float | None = None  # the median pitch to speak at; None keeps the voice's own
    matched: str | None = None  # one of the plan's ``voices``

    @property
    def title(self) -> str:
        """Whose it is, in words."""
        if not self.matched:
            return f"the stock voice {self.name}"
        how = "saved in" if self.matched.lower().endswith(".json") else "matched to"
        return f"the voice {how} {self.matched}"


_Small = Annotated[float, Field(ge=-5, le=5)]
_Decibels = Annotated[float, Field(ge=-100, le=100)]
_Cepstra = Annotated[tuple[_Decibels, ...], Field(min_length=7, max_length=7)]
_Gains = Annotated[tuple[_Decibels, ...], Field(min_length=32, max_length=32)]


class MatchedVoice(Record):
    """What makes a stock voice sound like one person, in any language. It holds no recording."""

    format: Literal[1] = 1
    heard_s: float = Field(gt=0)  # how much speech it was matched to
    pitch_hz: float = Field(ge=60, le=450)  # the median
    embedding: tuple[_Small, ...] = Field(min_length=256, max_length=256)
    timbre: tuple[_Small, ...] = Field(min_length=128, max_length=128)  # the vocoder's style
    # The filter after the vocoder: see ``cospeech_models.envelope``.
    kinds: tuple[_Cepstra, ...] = Field(min_length=6, max_length=6)
    gains_db: tuple[_Gains, ...] = Field(min_length=6, max_length=6)


class Word(Record):
    text: str
    start_s: float
    end_s: float
    apex_s: float | None = None  # the stroke that the word was put on
    pinned: bool = False  # the user chose that stroke, or that it has none


class Term(Record):
    """An entry of a glossary."""

    term: str = Field(min_length=1)  # a word or a few
    say: str | None = None  # a respelling, or phonemes between slashes
    translation: str | None = None  # what a translation must put for it


class Prosody(Record):
    """How a line was spoken. The contours have a value every ``CONTOUR_STEP_S`` from its start."""

    rate: float  # speed over the neutral reading's, pauses aside
    # The neutral reading's length without its pauses, and those pauses: what its slot must hold.
    neutral_s: float | None = None
    pauses_s: tuple[float, ...] = ()
    phonemes: str
    durations_s: tuple[float, ...]  # one for each character of ``phonemes``
    pitch_hz: tuple[int, ...]  # 0 where unvoiced
    energy: tuple[float, ...]


class Note(Record):
    """Why a line, or the whole dub, needs attention."""

    kind: Literal[
        "too_long",
        "late",
        "past_end",
        "no_person",
        "no_hands",
        "voice_over",
        "romanised",
        "stock_voice",
        "pin_missed",
        "misheard",
        "translation",
    ]
    message: str


class Line(Record):
    id: str  # also the stem of its audio file in ``OUT.parts``
    text: str
    source_text: str  # as the script has it, markup aside, and before any translation
    speaker: str | None
    voice: Voice
    speed: float = Field(1, ge=0.5, le=2)  # of the neutral reading, over the voice's own
    pronunciations: dict[str, str] = {}  # as a glossary's ``say``, for this line alone
    cue: Span  # when the script wanted it
    slot: Span  # the time it was given
    start_s: float  # when it is really spoken; its audio file starts here
    end_s: float
    words: tuple[Word, ...]
    notes: tuple[Note, ...]
    prosody: Prosody


class Video(Record):
    path: str  # relative to the plan's folder
    sha256: str
    duration_s: float

    @classmethod
    def of(cls, media: Media, folder: Path) -> Self:
        path = reference(media.path, folder)
        return cls(path=path, sha256=media.sha256, duration_s=media.duration_s)


def reference(video: Path, folder: Path) -> str:
    """How a file in ``folder`` names the video."""
    path = os.path.relpath(video.resolve(), folder.resolve())
    return os.fsencode(path).decode(errors="replace")  # JSON cannot hold other bytes


class Plan(Record):
    format: Literal[1] = 1
    video: Video
    lang: str
    source_lang: str | None = None  # if it was translated
    gestures: bool
    background: str | None = None  # relative to the plan's folder
    gain_db: float  # applied to every line's audio in the mix
    models: dict[str, str]  # the version of each model used
    notes: tuple[Note, ...] = ()
    glossary: tuple[Term, ...] = ()
    lines: tuple[Line, ...]
    strokes: tuple[Stroke, ...]
    voices: dict[str, MatchedVoice] = {}  # the main speaker's comes first

    def to_json(self) -> str:
        """Indented for editing, but with each list of numbers on one row."""
        numbers = re.compile(r"\[\n[-\d\s.,e]+\]")
        text = self.model_dump_json(indent=2)
        return numbers.sub(lambda found: "".join(found[0].split()), text) + "\n"
