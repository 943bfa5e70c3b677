"""Whose hands a line follows, if anyone's."""

from cospeech.gestures import SPEED_STEP_S, Gestures
from cospeech.lines import ScriptLine
from cospeech.plan import Note
from cospeech_models.timing import Hands

IN_VIEW = 0.1  # the least share of a slot in which something must be seen to count


def hands_in(
    line: ScriptLine, gestures: Gestures | None, duration_s: float
) -> tuple[Hands, list[Note]]:
    slot = line.slot
    if gestures is None or slot.start_s >= duration_s:
        return Hands(), []
    steps = slice(round(slot.start_s / SPEED_STEP_S), round(slot.end_s / SPEED_STEP_S) + 1)
    strokes = gestures.between(slot.start_s, slot.end_s)
    if strokes or gestures.hands[steps].sum() > IN_VIEW * len(gestures.hands[steps]):
        apexes_s, saliences = [s.apex_s for s in strokes], [s.salience for s in strokes]
        return Hands(apexes_s, saliences, gestures.speed[steps]), []
    if gestures.person[steps].sum() > IN_VIEW * len(gestures.person[steps]):
        note = Note(kind="no_hands", message="No hands are in view, so the reading is neutral.")
    else:
        note = Note(kind="no_person", message="No person is in view, so the reading is neutral.")
    return Hands(), [note]
