"""``OUT.edits.json``: the edits that a review has not exported, kept for the next one."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from cospeech.editing import Draft, Editor
from cospeech.errors import OutputError
from cospeech.plan import Line, Plan, Record, Term
from cospeech.staging import writing
from cospeech.voice_files import SUFFIX


class Edits(Record):
    """The shortest way from a plan's file to a draft."""

    format: Literal[1] = 1
    plan_sha256: str
    lines: dict[str, dict[str, Any]]  # by id, as ``Editor.revise`` takes them, but for the pins
    pins: dict[str, dict[int, float | None]]  # all of a line's, by the places of its new words
    glossary: tuple[Term, ...] | None

    @property
    def line_ids(self) -> list[str]:
        return sorted({*self.lines, *self.pins})

    def replay(self, editor: Editor, draft: Draft) -> Draft:
        draft = editor.revise(draft, self.lines, self.glossary)
        # Only now are the words known that the pins count.
        now = {line.id: _pins(line) for line in draft.plan.lines}
        changes = {
            line_id: {"pins": dict.fromkeys(now.get(line_id, ()), "free") | pins}
            for line_id, pins in self.pins.items()
        }
        return editor.revise(draft, changes)


class Journal:
    def __init__(self, plan: Path) -> None:
        stem = plan.name.removesuffix(".json").removesuffix(".plan")
        self.path, self._plan = plan.with_name(f"{stem}.edits.json"), plan

    @contextmanager
    def held(self) -> Iterator[None]:
        """Two reviews of one plan would write over each other's edits."""
        path = self.path.with_name(f".{self.path.name}.lock")
        lock = FileLock(path, blocking=False)
        with writing(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise OutputError(
                    f"{self._plan} is open in another review. Use that page, or stop it first."
                ) from None
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            lock.release()

    def plan_sha256(self) -> str:
        return hashlib.sha256(self._plan.read_bytes()).hexdigest()

    def read(self) -> Edits | None:
        try:
            return Edits.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return None
        except OSError, ValidationError:
            raise OutputError(
                f"the unexported edits in {self.path} cannot be read. Mend the file or delete it."
            ) from None

    def write(self, edits: Edits | None) -> None:
        with writing(self.path):
            if not edits:
                self.path.unlink(missing_ok=True)
                return
            # One rename, so that a crash leaves either these edits or the earlier ones.
            with NamedTemporaryFile(prefix=".", dir=self.path.parent, delete_on_close=False) as new:
                new.write(edits.model_dump_json(indent=2).encode())
                new.flush()
                os.fsync(new.fileno())
                Path(new.name).replace(self.path)


def difference(before: Plan, after: Plan, plan_sha256: str) -> Edits | None:
    old = {line.id: line for line in before.lines}
    lines, pins = {}, {}
    for line in after.lines:
        if (was := old.get(line.id, line)) is line:
            continue
        earlier = _settings(was, before)
        if changed := {k: v for k, v in _settings(line, before).items() if v != earlier[k]}:
            lines[line.id] = changed
        if _pins(line) != _pins(was) or (_pins(line) and line.text != was.text):
            pins[line.id] = _pins(line)
    glossary = None if after.glossary == before.glossary else after.glossary
    if not lines and not pins and glossary is None:
        return None
    return Edits(plan_sha256=plan_sha256, lines=lines, pins=pins, glossary=glossary)


def _settings(line: Line, saved: Plan) -> dict[str, Any]:
    voice = line.voice.matched or line.voice.name
    if voice not in saved.voices:  # a saved voice comes into a plan under its file's name
        voice = voice.rpartition(" ")[2].removesuffix(SUFFIX)
    own = line.model_dump(include={"text", "speed", "pronunciations"})
    return own | {"slot": line.cue.model_dump(), "voice": voice}


def _pins(line: Line) -> dict[int, float | None]:
    return {place: word.apex_s for place, word in enumerate(line.words) if word.pinned}
