"""Assemble, for a whole video."""

from bisect import bisect_left, bisect_right
from pathlib import Path

from cospeech.outputs import Outputs
from cospeech.plan import Line, Plan
from cospeech.stages.assemble import Heard, assemble, make_plan
from cospeech.wire import OUTPUT
from cospeech_services.database.counters import Counts
from cospeech_services.handlers.reading import fetch_input, media_of, whole_gestures
from cospeech_services.records import HEARD, Result, Task
from cospeech_services.servers import Servers

_OWN_MODELS = ("prosody", "pose", "gesture-lm")  # in the plan's order, which the database loses


def load(servers: Servers) -> None:
    servers.features.ping()


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    media = media_of(task, fetch_input(servers, task, "video", folder))
    background = fetch_input(servers, task, "background", folder)
    heard = Heard.model_validate_json(servers.bucket.get(task.key(HEARD)))
    gestures = whole_gestures(servers, task, scored=True) if task.facts.extractor else None
    outputs = Outputs.of(folder / "out" / OUTPUT)
    outputs.parts.mkdir(parents=True)
    lines = []
    for piece in range(task.facts.lines):
        planned, _, sound = servers.bucket.get(task.key(f"spoken/{piece}")).partition(b"\n")
        lines.append(Line.model_validate_json(planned))
        outputs.part(lines[-1].id).write_bytes(sound)
    if task.options.get("verify") == "on":
        from cospeech.verify import verify  # it loads PyTorch, which nothing else here needs

        lines = verify(lines, [outputs.part(line.id) for line in lines], heard.lang, heard.glossary)

    pinned = task.facts.models
    models = {name: pinned[name] for name in _OWN_MODELS if name in pinned}
    beside = media.path.parent
    track = background and beside / background.name  # the plan names both files as uploaded
    plan = make_plan(media, heard, lines, gestures, models, outputs, beside, track)
    assemble(media, plan, gestures, heard.speech, outputs, background)

    result = Result(voice=next(iter(plan.voices.values()), None), counts=_count(plan))
    for path in filter(Path.is_file, outputs.video.parent.rglob("*")):
        name = str(path.relative_to(outputs.video.parent))
        # Each attempt has its own objects, so a late one cannot change what a user is fetching.
        with path.open("rb") as file:
            key = task.key(f"out{task.attempts}/{name}")
            result.files[name] = servers.bucket.upload(key, file)
    return result


def _count(plan: Plan) -> Counts:
    """Quality as planned. Only strokes in a line's slot could have been met."""
    model, counts = plan.models.get("prosody", "none"), Counts()
    counts.add("video_seconds", value=plan.video.duration_s)
    counts.add("lines", model, value=len(plan.lines))
    rushed = sum(any(note.kind == "too_long" for note in line.notes) for line in plan.lines)
    counts.add("lines_rushed", model, value=rushed)
    apexes_s = [stroke.apex_s for stroke in plan.strokes]
    for line in plan.lines:
        slot = line.slot
        reached = bisect_right(apexes_s, slot.end_s) - bisect_left(apexes_s, slot.start_s)
        counts.add("strokes", model, value=reached)
        counts.add("strokes_met", model, value=sum(word.apex_s is not None for word in line.words))
    return counts
