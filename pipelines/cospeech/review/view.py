"""A review's state, as the page takes it."""

from collections.abc import Sequence
from typing import Any

from cospeech import saved_voices
from cospeech.editing import Editor
from cospeech.gestures import Gestures
from cospeech.language.offered import LANGUAGES, language
from cospeech.media.sound import TRACK_RATE_HZ
from cospeech.plan import Line, Note, Plan
from cospeech.report.page import NOTE_TITLES, shown_name
from cospeech.report.timeline import timeline
from cospeech.review.journal import Edits
from cospeech.review.session import State
from cospeech.review.sound import PIECE_S
from cospeech.speech.voices import stock_voices

# These say what was in view, which no edit can change.
BEYOND_MENDING = {"no_person", "no_hands", "voice_over"}
_PLAIN_FIELDS = {"id", "text", "source_text", "speaker", "speed", "pronunciations", "words"}
_TIMES = {"cue", "slot", "start_s", "end_s"}


def view(editor: Editor, state: State) -> dict[str, Any]:
    plan, edits = state.draft.plan, state.edits
    fresh = {line.id for line in state.fresh}
    changes = dict.fromkeys(fresh, "spoken again")
    changes |= {one: "edited" for one in (edits.line_ids if edits else ()) if one in fresh}
    return {
        "name": shown_name(editor.outputs.video.name),
        "revision": state.revision,
        "exports": state.exports,
        "can_undo": state.place > 0,
        "can_redo": state.place + 1 < len(state.drafts),
        "unexported_lines": len(fresh | {line.id for line in state.outdated}),
        "unexported_glossary": plan.glossary != state.exported.plan.glossary,
        "offer": state.offer and _offer(state.offer, state.plan_sha256),
        "sound": {"rate_hz": TRACK_RATE_HZ, "piece_s": PIECE_S, "original": editor.media.has_audio},
        "lang": plan.lang,
        "source_lang": plan.source_lang,
        "notes": _notes(plan.notes),
        "glossary": plan.glossary,
        "voices": _voices(plan),
        "lines": [_line(line, changes.get(line.id)) for line in plan.lines],
        "timeline": timeline(plan, editor.gestures or Gestures.none(plan.video.duration_s)),
    }


def _line(line: Line, change: str | None) -> dict[str, Any]:
    return line.model_dump(include=_PLAIN_FIELDS | _TIMES) | {
        "voice": line.voice.matched or line.voice.name,
        "rate": line.prosody.rate,
        "notes": _notes(line.notes),
        "urgent": any(note.kind not in BEYOND_MENDING for note in line.notes),
        "change": change,
    }


def _notes(notes: Sequence[Note]) -> list[dict[str, str]]:
    return [{"title": NOTE_TITLES.get(n.kind, n.kind), "message": n.message} for n in notes]


def _voices(plan: Plan) -> list[tuple[str, list[str]]]:
    """In groups, with the stock voices of the dub's language before the others."""
    own = language(plan.lang)
    groups = [("Matched in this dub", [*plan.voices]), ("Saved", [*saved_voices.listed()])]
    for one in sorted(LANGUAGES, key=lambda one: one != own):
        groups.append((one.name, [name for name in stock_voices() if name[0] == one.voice_prefix]))
    return [group for group in groups if group[1]]


def _offer(edits: Edits, plan_sha256: str) -> dict[str, Any]:
    described = []
    for line_id in edits.line_ids:
        fields = edits.lines.get(line_id, {})
        names = [f"text “{value}”" if name == "text" else name for name, value in fields.items()]
        described.append(f"Line {line_id}: {', '.join(names + ['pins'] * (line_id in edits.pins))}")
    if edits.glossary is not None:
        described.append("The glossary")
    return {"edits": described, "stale": edits.plan_sha256 != plan_sha256}
