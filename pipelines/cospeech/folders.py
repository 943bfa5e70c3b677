"""Dubbing every video of a folder in one process, so that the models load once."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from cospeech import hub, prosody_model, receipts
from cospeech.blazepose import load_runtime
from cospeech.checking import check_shared
from cospeech.dubbing import dub_with
from cospeech.errors import CospeechError, MediaError
from cospeech.input_files import sha256
from cospeech.memory import release_memory
from cospeech.options import Options, PathLike
from cospeech.orders import Order, of_folder
from cospeech.outputs import Outputs
from cospeech.plan import Plan
from cospeech.progress import step
from cospeech.prosody_model.header import read_header
from cospeech.staging import NO_ROOM, staged_files, writing
from cospeech.voice_files import SUFFIX, is_voice_file
from cospeech.words import keeping_translator

type State = Literal["dubbed", "skipped", "kept", "failed"]


@dataclass(frozen=True)
class Result:
    video: Path
    outputs: Outputs
    state: State  # a skipped dub was done; a kept one is not what was asked, but may have edits
    message: str | None = None  # why it was kept or failed, or that it needs attention


def dub_folder(
    folder: PathLike,
    *,
    output: PathLike | None = None,
    on_result: Callable[[Result], None] | None = None,
    **options: Any,
) -> list[Result]:
    """Do what ``cospeech dub FOLDER`` does, with ``cospeech.dub``'s options.

    A video that fails stops no other. Raises ``CospeechError`` for a fault that all would share.
    """
    unset: dict[str, Any] = vars(Options())
    shared, root = Options.parse(**unset | options), None if output is None else Path(output)
    results = []
    for result in dub_each(of_folder(Path(folder), shared, root), shared, root or Path(folder)):
        results.append(result)
        if on_result:
            on_result(result)
    return results


def dub_each(orders: Sequence[Order], shared: Options, root: Path) -> Iterator[Result]:
    """The orders differ from ``shared`` only in their scripts. ``root`` holds their outputs."""
    check_shared(shared)
    common = receipts.asked_of(shared)
    ready: Options | None = None
    with ExitStack() as stack, keeping_translator():
        for order in orders:
            script, outputs = order.options.script, Outputs.of(order.output)
            try:
                if order.fault:
                    raise CospeechError(order.fault)
                asked = common | {"script": sha256(script) if script else None}
                earlier = _earlier(order, asked)
            except Exception as error:
                earlier = _failed(order, error)
            if earlier:
                yield earlier
                continue
            ready = ready or stack.enter_context(_prepared(shared, root))
            try:
                plan = dub_with(order.video, replace(ready, script=script), order.output).plan
                receipts.write_receipt(outputs, asked)
                result = Result(order.video, outputs, "dubbed", _attention(plan, outputs))
            except Exception as error:
                result = _failed(order, error)
            release_memory()
            yield result


def _earlier(order: Order, asked: receipts.Asked) -> Result | None:
    """None if the video is to be dubbed."""
    outputs = Outputs.of(order.output)
    if not (remains := receipts.remains(outputs)):
        return None
    receipt, plan = receipts.read_receipt(outputs), receipts.read_plan(outputs)
    if changed := _changed(order.options, asked, receipt, plan):
        why = f"its {' and '.join(changed)} changed after it was dubbed"
    elif flaw := _flaw(order.video, outputs, plan):
        if receipt and not receipts.is_edited(outputs, receipt):
            return None
        why = f"{flaw}, and the dub may have been edited"
    else:
        return Result(order.video, outputs, "skipped")
    remedy = f"To dub it anew, remove {', '.join(path.name for path in remains)} and run this again"
    return Result(order.video, outputs, "kept", f"{why}. {remedy}.")


def _changed(
    options: Options, asked: receipts.Asked, receipt: receipts.Receipt | None, plan: Plan | None
) -> list[str]:
    """Of a dub that another command made, only what its plan shows can be compared."""
    was = receipt.asked if receipt else {}
    if plan and not receipt:
        was = {"gestures": str(plan.gestures), "lang": plan.lang if options.lang else None}
    names = [name for name, value in asked.items() if was.get(name, value) != value]
    return [name if name == "script" else f"--{name.removesuffix('_lang')}" for name in names]


def _flaw(video: Path, outputs: Outputs, plan: Plan | None) -> str | None:
    parts = [outputs.part(line.id) for line in plan.lines] if plan else []
    if missing := [path for path in (*vars(outputs).values(), *parts) if not path.exists()]:
        return f"{missing[0].name} is missing"
    if not plan:
        return f"{outputs.plan.name} cannot be read"
    if plan.video.sha256 != sha256(video):
        return "the video changed after it was dubbed"
    return None


def _failed(order: Order, error: Exception) -> Result:
    """A full disk would fail every video, each after all its work."""
    if any(isinstance(one, OSError) and one.errno in NO_ROOM for one in (error, error.__cause__)):
        with writing(order.output):
            raise error
    message = str(error)
    if not isinstance(error, CospeechError):
        message = f"{error!r} was not expected. Dub this video alone to see where it comes from."
    return Result(order.video, Outputs.of(order.output), "failed", " ".join(message.splitlines()))


def _attention(plan: Plan, outputs: Outputs) -> str | None:
    count = len(plan.notes) + sum(len(line.notes) for line in plan.lines)
    return f"see {count} note{'s' * (count != 1)} in {outputs.report}." if count else None


@contextmanager
def _prepared(options: Options, root: Path) -> Iterator[Options]:
    """Gets what every dub needs, so that its lack is told once, and settles the model and voice."""
    with writing(root):
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    if weights := prosody_model.locate(options.model):
        read_header(weights)
    options = replace(options, model=str(weights or "none"))
    hub.pull(["kokoro", "voices", *(["pose"] if options.gestures else [])])
    if options.gestures:
        load_runtime()
    if options.translator and not Path(options.translator).is_dir():
        hub.fetch(hub.name_of(options.translator))
    if not isinstance(options.voice, Path) or is_voice_file(options.voice):
        yield options
        return
    # It outlasts an interruption, because a dub resumes only if its inputs are the same files.
    saved = root / f".cospeech-{sha256(options.voice)[:16]}" / (options.voice.stem + SUFFIX)
    if not saved.exists():
        _match(options.voice, saved)
    yield replace(options, voice=saved)
    shutil.rmtree(saved.parent, ignore_errors=True)


def _match(recording: Path, saved: Path) -> None:
    from cospeech.hearing.speech import find_speech
    from cospeech.speech.choice import ENOUGH
    from cospeech.speech.matching import UnmatchableError, match_voice

    try:
        with step("Matching the voice"):
            matched = match_voice(recording, find_speech(recording))
    except UnmatchableError as lack:
        raise MediaError(f"{recording} {lack}. Give {ENOUGH} with --voice.") from None
    with staged_files([saved], []) as stage:
        (stage / saved.name).write_text(matched.model_dump_json(), encoding="utf-8")
