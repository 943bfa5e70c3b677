"""One review: a stack of drafts, and what of them has been exported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cospeech.editing import Draft, Editor
from cospeech.errors import OutputError, PlanError
from cospeech.plan import Line
from cospeech.review.journal import Edits, Journal, difference
from cospeech.scene import read_scene


@dataclass(frozen=True)
class State:
    """Replaced whole by each action, so that other threads may read it at any time."""

    drafts: tuple[Draft, ...]
    place: int  # of the current one
    exported: Draft  # what the video holds. It lacks the parts that no draft has
    saved: Draft  # what the plan's file holds
    plan_sha256: str
    offer: Edits | None  # an earlier review's, until they are restored or discarded
    revision: int = 0
    exports: int = 0

    @property
    def draft(self) -> Draft:
        return self.drafts[self.place]

    @property
    def edits(self) -> Edits | None:
        return difference(self.saved.plan, self.draft.plan, self.plan_sha256)

    @property
    def fresh(self) -> list[Line]:
        """The draft's lines that the video lacks."""
        return _lacking(self.draft, self.exported)

    @property
    def outdated(self) -> list[Line]:
        """The video's lines that the draft lacks."""
        return _lacking(self.exported, self.draft)


def _lacking(one: Draft, other: Draft) -> list[Line]:
    shared = {line_id for line_id, part in one.parts.items() if other.parts.get(line_id) == part}
    return [line for line in one.plan.lines if line.id not in shared]


class Session:
    """Take one action at a time."""

    def __init__(self, editor: Editor, journal: Journal) -> None:
        self.editor, self._journal = editor, journal
        outputs = editor.outputs
        if not (scene := read_scene(outputs.scene)) or not outputs.video.is_file():
            lost = outputs.video if scene else outputs.scene
            raise OutputError(f"{lost} is missing. Make it again with `cospeech render`.")
        offer, plan_sha256, first = journal.read(), journal.plan_sha256(), editor.start()
        kept = {one: part for one, part in first.parts.items() if one not in first.spoken}
        self.state = State((first,), 0, Draft(scene.plan, kept), first, plan_sha256, offer)

    def revise(
        self,
        lines: Mapping[str, Mapping[str, Any]],
        glossary: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        if self.state.offer:
            raise PlanError("The last review's edits are waiting. Restore or discard them first.")
        self._push(self.editor.revise(self.state.draft, lines, glossary))

    def undo(self) -> None:
        self._become(place=max(0, self.state.place - 1))

    def redo(self) -> None:
        self._become(place=min(len(self.state.drafts) - 1, self.state.place + 1))

    def restore(self) -> None:
        if offer := self.state.offer:
            self._push(offer.replay(self.editor, self.state.draft))

    def discard(self) -> None:
        self._become(offer=None)

    def export(self) -> None:
        draft = self.state.draft
        self.editor.export(draft)
        self._become(
            exported=draft,
            saved=draft,
            plan_sha256=self._journal.plan_sha256(),
            exports=self.state.exports + 1,
        )

    def _push(self, draft: Draft) -> None:
        state = self.state
        if draft.plan == state.draft.plan:
            self._become(offer=None)
        else:
            drafts = *state.drafts[: state.place + 1], draft
            self._become(drafts=drafts, place=state.place + 1, offer=None)

    def _become(self, **changes: Any) -> None:
        """The page never shows an edit that a crash would lose."""
        state = replace(self.state, revision=self.state.revision + 1, **changes)
        if not state.offer:
            self._journal.write(state.edits)
        self.state = state
