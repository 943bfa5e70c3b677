"""From one version of a dub to the next, speaking as few lines as will do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cospeech.editing.changes import paired
from cospeech.editing.mistakes import located, mistake
from cospeech.glossary import terms_in
from cospeech.language import language
from cospeech.outputs import write_part
from cospeech.parallel import sharing_cores
from cospeech.plan import Line, Plan, Span, Term
from cospeech.progress import track
from cospeech.script import Cue
from cospeech_models.slots import Need, Slot, assign_slots

if TYPE_CHECKING:
    from cospeech.gestures import Gestures
    from cospeech.lines import ScriptLine
    from cospeech.prosody_model.file import ProsodyModel

MAX_PHONEMES = 450  # Kokoro takes 510, and the solver may add commas
ROUNDING_S = 0.005


@dataclass(frozen=True)
class Draft:
    plan: Plan
    parts: Mapping[str, Path]  # each line's audio, by its id
    spoken: tuple[str, ...] = ()  # the lines that were spoken for this draft


def revise(
    before: Draft,
    wanted: Plan,
    gestures: Gestures | None,
    speech: Sequence[Span],
    model: ProsodyModel | None,
    folder: Path,
) -> Draft:
    """New audio goes in ``folder``. Nothing of ``before`` is changed."""
    from cospeech.speech.reading import read
    from cospeech.stages.speak import speak
    from cospeech.stages.style import style

    lines = sorted(wanted.lines, key=lambda line: line.cue.start_s)
    old = {line.id: line for line in before.plan.lines if line.id in before.parts}
    scripts = {
        line.id: _script_line(line, wanted, speech)
        for line in lines
        if line.id not in old or _differs(line, wanted, old[line.id], before.plan)
    }
    needs = []
    for line in lines:
        if script := scripts.get(line.id):
            reading = read(script.tokens, script.voice.name, speed=script.speed)
            length_s, pauses_s = reading.length_s, reading.pauses_s
        else:
            length_s, pauses_s = line.prosody.neutral_s or 0, line.prosody.pauses_s
        needs.append(Need(line.cue.start_s, line.cue.end_s, length_s, pauses_s))
    done, queue = {}, []
    for line, slot in zip(lines, assign_slots(needs, wanted.video.duration_s), strict=True):
        if line.id in scripts or _is_displaced(line, slot):
            script = scripts.get(line.id) or _script_line(line, wanted, speech)
            queue.append((line, replace(script, slot=slot)))
        else:
            done[line.id] = _kept(line, old[line.id], slot)
    seen = replace(gestures, strokes=wanted.strokes) if gestures and wanted.gestures else None

    def say(job: tuple[Line, ScriptLine]) -> Line:
        line, script = job
        styled = style(script, seen, model) if seen and model else None
        spoken = speak(script, seen, wanted.video.duration_s, styled)
        write_part(folder / f"{line.id}.flac", spoken.sound)
        return spoken.line.model_copy(update={"pronunciations": line.pronunciations})

    new = {line.id: line for line in track("Speaking", sharing_cores(say, queue), len(queue))}
    parts = {one: before.parts[one] for one in done} | {one: folder / f"{one}.flac" for one in new}
    plan = wanted.model_copy(update={"lines": tuple((done | new)[line.id] for line in lines)})
    return Draft(plan, parts, tuple(new))


def _differs(line: Line, plan: Plan, old: Line, old_plan: Plan) -> bool:
    """Whether anything that settles the line's sound has changed, its neighbours aside."""

    def own(line: Line, plan: Plan) -> tuple:
        pins = [(place, word.apex_s) for place, word in enumerate(line.words) if word.pinned]
        settings = line.text, line.cue, line.voice, line.speed, line.pronunciations, pins
        return *settings, plan.lang, plan.gestures, plan.voices.get(line.voice.matched or "")

    def strokes(plan: Plan) -> list:
        return [one for one in plan.strokes if old.slot.start_s <= one.apex_s <= old.slot.end_s]

    def terms(plan: Plan) -> tuple[Term, ...]:
        return terms_in(line.text, plan.glossary)

    # The first test of each pair saves a search for every line of a long plan.
    return (
        own(line, plan) != own(old, old_plan)
        or (plan.glossary != old_plan.glossary and terms(plan) != terms(old_plan))
        or (plan.strokes != old_plan.strokes and strokes(plan) != strokes(old_plan))
    )


def _is_displaced(line: Line, slot: Slot) -> bool:
    """It no longer fits its slot, or was short of time and now has another."""
    fits = slot.start_s - ROUNDING_S <= line.start_s and line.end_s <= slot.end_s + ROUNDING_S
    was_short = any(note.kind in ("too_long", "late") for note in line.notes)
    return _has_moved(line, slot) and (was_short or not fits)


def _has_moved(line: Line, slot: Slot) -> bool:
    shifts_s = slot.start_s - line.slot.start_s, slot.end_s - line.slot.end_s
    return max(map(abs, shifts_s)) > ROUNDING_S


def _kept(line: Line, old: Line, slot: Slot) -> Line:
    """Its results are those of its audio, whatever was typed over them."""
    span = Span(start_s=round(slot.start_s, 3), end_s=round(slot.end_s, 3))
    labels = {name: getattr(line, name) for name in ("speaker", "source_text", "notes")}
    return old.model_copy(update=labels | {"slot": span if _has_moved(old, slot) else old.slot})


def _script_line(line: Line, plan: Plan, speech: Sequence[Span]) -> ScriptLine:
    from cospeech.lines import ScriptLine, pronounced, share_spoken, stressed

    with located(None, "lang"):
        spoken = language(plan.lang)
    cue = Cue(line.text, line.cue.start_s, line.cue.end_s)
    with located(line.id, "pronunciations" if line.pronunciations else "text"):
        own = [Term(term=term, say=say) for term, say in line.pronunciations.items()]
        piece = pronounced(cue, spoken, [*plan.glossary, *own])
    tokens = list(piece.tokens)
    if not tokens:
        raise mistake(line.id, "text", "it has no words. To silence a line, delete it.")
    if sum(len(token.phonemes) + 1 for token in tokens) > MAX_PHONEMES:
        raise mistake(line.id, "text", "it is too long for one line. Put some in a new line.")
    pairs = paired([word.text for word in line.words], [token.text for token in tokens])
    pins = {new: line.words[was].apex_s for was, new in pairs if line.words[was].pinned}
    accented = [place for place, apex_s in pins.items() if apex_s is not None]
    for place in accented:
        tokens[place] = stressed(tokens[place], spoken)
    return ScriptLine(
        line.id,
        tuple(tokens),
        piece.due_s,
        line.speaker,
        line.voice,
        line.cue,
        Slot(line.slot.start_s, line.slot.end_s, 1, 0),
        plan.voices.get(line.voice.matched or ""),
        line.source_text,
        # Whoever pins a word has said that this is no voice-over.
        0 if accented else share_spoken(speech, cue.start_s, cue.end_s),
        line.speed,
        tuple(pins.items()),
    )
