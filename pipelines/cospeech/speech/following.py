"""Whose hands a line follows, if anyone's."""

from cospeech.gestures import SPEED_STEP_S, Gestures
from cospeech.lines import ScriptLine
from cospeech.plan import Note
from cospeech_models.timing import Hands

IN_VIEW = 0.1  # the least share of a slot in which something must be seen to count
# A voice-over is a line that is mostly speech, during which a mouth in view hardly moves.
LEAST_SPOKEN_OVER, LEAST_WATCHED_S, MOST_MOVING = 0.5, 1.5, 0.3


def hands_in(
    line: ScriptLine, gestures: Gestures | None, duration_s: float
) -> tuple[Hands, list[Note]]:
    slot = line.slot
    if gestures is None or slot.start_s >= duration_s:
        return Hands(), []
    start_s, end_s = max(line.cue.start_s, slot.start_s), min(line.cue.end_s, slot.end_s)
    if is_voice_over(gestures, start_s, end_s, line.spoken_over):
        message = "The person in view is not the one talking, so the reading is neutral."
        return Hands(), [Note(kind="voice_over", message=message)]
    steps = _steps(slot.start_s, slot.end_s)
    strokes = gestures.between(slot.start_s, slot.end_s)
    if strokes or gestures.hands[steps].sum() > IN_VIEW * len(gestures.hands[steps]):
        apexes_s, saliences = [s.apex_s for s in strokes], [s.salience for s in strokes]
        return Hands(apexes_s, saliences, gestures.speed[steps]), []
    if gestures.person[steps].sum() > IN_VIEW * len(gestures.person[steps]):
        note = Note(kind="no_hands", message="No hands are in view, so the reading is neutral.")
    else:
        note = Note(kind="no_person", message="No person is in view, so the reading is neutral.")
    return Hands(), [note]


def is_voice_over(gestures: Gestures, start_s: float, end_s: float, spoken_over: float) -> bool:
    steps = _steps(start_s, end_s)
    watched = gestures.person[steps].sum()
    return bool(
        spoken_over >= LEAST_SPOKEN_OVER
        and watched * SPEED_STEP_S >= LEAST_WATCHED_S
        and 1 - gestures.quiet[steps].sum() / watched < MOST_MOVING * spoken_over
    )


def _steps(start_s: float, end_s: float) -> slice:
    return slice(round(start_s / SPEED_STEP_S), round(end_s / SPEED_STEP_S) + 1)
