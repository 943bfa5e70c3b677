"""A line with some of its settings changed. It keeps its old results until it is spoken again."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from pydantic import Field

from cospeech.editing.mistakes import located, mistake
from cospeech.media.probe import MAX_DURATION_S
from cospeech.plan import Line, Record, Span, Stroke, Voice

SNAP_S = 0.15  # a time typed this near an apex means that apex
PUNCTUATION = ';:,.!?—…"()“”'


class Change(Record):
    """What is left out stays as it is."""

    text: str | None = None
    slot: Span | None = None
    voice: Voice | str | None = None
    speed: float | None = None
    pronunciations: dict[str, str] | None = None
    # By the word's place: its apex, None for no accent, or "free" to leave it to the solver.
    pins: dict[int, float | Literal["free"] | None] = Field(default_factory=dict)


def changed(line: Line, change: Change, voice: Voice, strokes: Sequence[Stroke]) -> Line:
    """``voice`` is what the change's voice stands for."""
    if (slot := change.slot) and not 0 <= slot.start_s < slot.end_s <= MAX_DURATION_S:
        fault = "it must start at 0 or later, end after it starts, and end within 8 hours."
        raise mistake(line.id, "slot", fault)
    words = list(line.words)
    for place, pin in change.pins.items():
        if not 0 <= place < len(words):
            raise mistake(line.id, f"words[{place}]", f"the line has {len(words)} words.")
        apex_s = None if pin is None or pin == "free" else _apex_s(line.id, place, pin, strokes)
        words[place] = words[place].model_copy(update={"apex_s": apex_s, "pinned": pin != "free"})
    given = change.model_dump(include={"text", "speed", "pronunciations"}, exclude_none=True)
    given |= {"slot": slot, "cue": slot} if slot else {}
    with located(line.id):
        line = Line.model_validate(dict(line) | given | {"voice": voice, "words": words})
    _check_pins(line, [place for place in change.pins if words[place].apex_s is not None])
    return line


def paired(words: Sequence[str], others: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of the words that two versions of a line share, case and punctuation aside."""
    bare = ([word.strip(PUNCTUATION).casefold() for word in each] for each in (words, others))
    for block in SequenceMatcher(None, next(bare), next(bare), False).get_matching_blocks():
        yield from ((block.a + i, block.b + i) for i in range(block.size))


def _apex_s(line_id: str, place: int, typed_s: float, strokes: Sequence[Stroke]) -> float:
    nearest = min(strokes, key=lambda stroke: abs(stroke.apex_s - typed_s), default=None)
    if not nearest or abs(nearest.apex_s - typed_s) > SNAP_S:
        remedy = f"The nearest is at {nearest.apex_s} s." if nearest else "The plan has none."
        raise mistake(line_id, f"words[{place}].apex_s", f"no stroke is at {typed_s} s. {remedy}")
    return nearest.apex_s


def _check_pins(line: Line, new: Sequence[int]) -> None:
    pins = {i: w.apex_s for i, w in enumerate(line.words) if w.pinned and w.apex_s is not None}
    for place in new:
        apex_s, field = pins[place], f"words[{place}].apex_s"
        if not line.slot.start_s <= apex_s <= line.slot.end_s:
            fault = f"the stroke at {apex_s} s is outside the line's slot. Move the slot too."
            raise mistake(line.id, field, fault)
        for other, other_s in pins.items():
            if other != place and (other - place) * (other_s - apex_s) <= 0:
                fault = f"{line.words[other].text!r} is pinned at {other_s} s, so the two would be "
                raise mistake(line.id, field, fault + "out of order. Take one off.")
