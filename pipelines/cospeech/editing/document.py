"""A plan as its user left it, and what they meant by each difference from the one spoken."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from cospeech.editing.changes import Change, changed, paired
from cospeech.editing.mistakes import located, mistake
from cospeech.editing.voices import Troupe
from cospeech.errors import PlanError
from cospeech.input_files import read_at_most
from cospeech.plan import Line, Plan, Prosody, Span, Voice
from cospeech.script.read import decode
from cospeech.voice_files import MAX_BYTES

_ID = re.compile(r"[\w-]{1,64}", re.ASCII)  # it names a file
_UNSPOKEN = Prosody(rate=1, phonemes="", durations_s=(), pitch_hz=(), energy=())

type Fields = dict[str, Any]


def read_plan_bytes(path: Path) -> bytes:
    return read_at_most(path, MAX_BYTES, PlanError, "Give a dub's OUT.plan.json.")


def parse(content: bytes, path: Path) -> tuple[Plan, list[Fields]]:
    """The plan without its lines, and those unchecked."""
    if not (text := decode(content)):
        raise PlanError(f"{path} is not a plan. Give a dub's OUT.plan.json.")
    try:
        found = from_json(text)
    except ValueError as error:
        raise PlanError(f"{path} is not JSON ({error}). Mend it there.") from None
    if not isinstance(found, dict) or not isinstance(lines := found.get("lines"), list):
        raise PlanError(f"{path} has no list of lines. Give a dub's OUT.plan.json.")
    if isinstance(number := found.get("format"), int) and number > 1:
        raise mistake(None, "format", "a later release wrote this plan. Upgrade cospeech.")
    if not lines:
        raise mistake(None, "lines", "there are none. A dub needs at least one.")
    for place, line in enumerate(lines):
        if not isinstance(line, dict):
            raise mistake(None, f"lines[{place}]", "it must be an object, as the others are.")
    with located(None):
        return Plan.model_validate(found | {"lines": ()}), lines


def wanted_plan(head: Plan, lines: list[Fields], spoken: Plan | None, folder: Path) -> Plan:
    """With nothing known to have been ``spoken``, every line is taken as it stands."""
    before = {line.id: line for line in spoken.lines} if spoken else {}
    casting = {line.speaker: line.voice for line in reversed(before.values())}
    troupe = Troupe(head, folder)
    wanted: list[Line] = []
    for line_id, fields in zip(_ids(lines, set(before)), lines, strict=True):
        old = before.get(line_id)
        base = old or _blank(line_id, fields, wanted[-1] if wanted else None, casting)
        named = fields.get("voice") if isinstance(fields.get("voice"), str) else None
        with located(line_id):
            given = fields | {"id": line_id} | ({"voice": base.voice} if named else {})
            new = Line.model_validate(dict(base) | given)
        change = _difference(old, new) if old else _as_it_stands(new)
        asked = named or change.voice
        if not asked and old and new.speaker != old.speaker:
            asked = casting.get(new.speaker)
        with located(line_id, "voice"):
            voice = troupe.resolve(asked, old.voice if old else None)
        wanted.append(changed(new, change, voice, head.strokes))
    return head.model_copy(update={"lines": tuple(wanted), "voices": troupe.voices})


def _ids(lines: list[Fields], earlier: set[str]) -> Iterator[str]:
    """A new line needs none."""
    taken = earlier | {str(line.get("id")) for line in lines}
    free = (name for number in count(1) if (name := f"{number:04}") not in taken)
    seen = set()
    for place, line in enumerate(lines):
        line_id = next(free) if line.get("id") is None else line["id"]
        if not isinstance(line_id, str) or not _ID.fullmatch(line_id):
            fault = "it must be text of up to 64 letters, digits, - and _."
            raise mistake(None, f"lines[{place}].id", fault)
        if line_id.lower() in seen:
            raise mistake(line_id, "id", "two lines have it. Take it out of the new one.")
        seen.add(line_id.lower())
        yield line_id


def _blank(
    line_id: str, fields: Fields, previous: Line | None, casting: dict[str | None, Voice]
) -> Line:
    """What a new line has unless it says otherwise: the speaker and voice of the one before it."""
    if "text" not in fields:
        raise mistake(line_id, "text", "a new line needs it.")
    with located(line_id, "slot"):
        times = {name: fields[name] for name in Span.model_fields if name in fields}
        slot = Span.model_validate(fields.get("slot", times))
    speaker = fields.get("speaker", previous and previous.speaker)
    speaker = speaker if isinstance(speaker, str) else None
    usual = previous.voice if previous else next(iter(casting.values()), Voice(name=""))
    return Line(
        **dict(slot),
        id=line_id,
        text="",
        source_text="",
        speaker=speaker,
        voice=casting.get(speaker, usual) if "speaker" in fields else usual,
        cue=slot,
        slot=slot,
        words=(),
        notes=(),
        prosody=_UNSPOKEN,
    )


def _as_it_stands(line: Line) -> Change:
    pins = {place: word.apex_s for place, word in enumerate(line.words) if word.pinned}
    return Change(slot=line.slot, voice=line.voice, pins=dict(pins))


def _difference(old: Line, new: Line) -> Change:
    asked: Fields = {}
    said = " ".join(word.text for word in new.words)
    if new.text == old.text and new.words and said != old.text:
        asked["text"] = said
    if new.slot != old.slot or new.cue != old.cue:
        asked["slot"] = new.slot if new.slot != old.slot else new.cue
    elif (new.start_s, new.end_s) != (old.start_s, old.end_s):
        start_s = old.slot.start_s if new.start_s == old.start_s else new.start_s
        end_s = old.slot.end_s + start_s - old.slot.start_s if new.end_s == old.end_s else new.end_s
        asked["slot"] = Span(start_s=start_s, end_s=end_s)
    if new.voice != old.voice:
        asked["voice"] = new.voice
    if new.speed == old.speed and new.prosody.rate != old.prosody.rate:
        asked["speed"] = round(old.speed * new.prosody.rate / old.prosody.rate, 2)
    earlier = dict(paired([word.text for word in new.words], [word.text for word in old.words]))
    pins = {}
    for place, word in enumerate(new.words):
        was = old.words[earlier[place]] if place in earlier else None
        if was is None and len(new.words) == len(old.words):
            was = old.words[place]  # respelt
        if word.apex_s != (was and was.apex_s) or (word.pinned and not (was and was.pinned)):
            pins[place] = word.apex_s
    settings = "text", "speed", "pronunciations", "speaker"
    if not (asked or pins or any(getattr(old, one) != getattr(new, one) for one in settings)):
        _refuse_results(old, new)
    return Change(**asked, pins=dict(pins))


def _refuse_results(old: Line, new: Line) -> None:
    """An edit that could have no effect must not pass in silence."""
    remedy = "it says what was spoken, and sets nothing. Change the text, slot, speed or a pin."
    for place, (was, word) in enumerate(zip(old.words, new.words, strict=False)):
        for field in ("start_s", "end_s"):
            if getattr(was, field) != getattr(word, field):
                raise mistake(old.id, f"words[{place}].{field}", remedy)
    for field in Prosody.model_fields:
        if getattr(old.prosody, field) != getattr(new.prosody, field):
            raise mistake(old.id, f"prosody.{field}", remedy)
