"""A whole dub, in one process.

The stages that need PyTorch are imported late, so that pose need not wait for it to load.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cospeech import hub, prosody_model, saved_voices
from cospeech.blazepose import load_runtime
from cospeech.checking import check
from cospeech.gestures import Gestures
from cospeech.keypoints import Chunk, Keypoints
from cospeech.media.probe import Media, probe
from cospeech.memory import release_memory
from cospeech.options import Options, PathLike
from cospeech.outputs import Outputs, as_part, staged
from cospeech.parallel import THREADS, in_threads, meanwhile, sharing_cores
from cospeech.plan import Line, Plan
from cospeech.progress import counted, step, track
from cospeech.prosody_model.header import read_header
from cospeech.resume import AFRESH, Journal, journal
from cospeech.stages.pose import cut_chunks, pose
from cospeech.stages.tokenize import tokenize
from cospeech_models.skeleton import CROP_PX

if TYPE_CHECKING:
    from cospeech.lines import ScriptLine
    from cospeech.stages.ingest import Ingested

WATCHING = "Following the hands"
# More threads than cores, so that a short talk's chunks end together and no core is idle.
# Larger frames would take too much memory for that.
POSE_THREADS, SMALL_PIXELS = 5, 1920 * 1080


@dataclass(frozen=True)
class Dub:
    plan: Plan
    outputs: Outputs  # the paths of its video, plan, parts, subtitles and report
    spoken: tuple[str, ...]  # the ids of the lines that were spoken for it: all, but in a render


def dub(
    video: PathLike,
    script: PathLike | None = None,
    voice: PathLike | None = None,
    *,
    lang: str | None = None,
    gestures: bool | str = True,
    model: PathLike | None = None,
    background: PathLike | None = None,
    save_voice: str | None = None,
    from_lang: str | None = None,
    translator: PathLike | None = None,
    glossary: PathLike | None = None,
    speakers: int | None = None,
    verify: bool = False,
    output: PathLike | None = None,
) -> Dub:
    """Do what ``cospeech dub`` does. ``output`` defaults to ``VIDEO.dub.mp4`` beside the video.

    Raises ``CospeechError``, and writes nothing, if an input or an option cannot be used.
    """
    options = Options.parse(
        *(script, voice, lang, gestures, model, background, save_voice),
        from_lang=from_lang,
        translator=translator,
        glossary=glossary,
        speakers=speakers,
        verify=verify,
    )
    return dub_with(Path(video), options, None if output is None else Path(output))


def dub_with(video: Path, options: Options, output: Path | None) -> Dub:
    if options.save_voice:
        saved_voices.check_free(options.save_voice)
    # Looked up once: an alias in the registry can move during a dub.
    weights = prosody_model.locate(options.model)
    options = replace(options, model=str(weights or "none"))
    crops = weights is not None and read_header(weights).shape.motion == "crops"
    media = probe(video)
    out = output or media.path.with_suffix(".dub.mp4")
    with (
        journal(media, options, out) as kept,
        staged(out, [media.path, *options.files]) as outputs,
    ):
        read = partial(_ingest, media, options, outputs.parts.parent, kept)
        if not options.gestures:
            ingested, seen = read(), None
        elif options.script or len(cut_chunks(media)) == 1:
            ingested, seen = _while_watching(read, media, _poses(media, crops, kept))
        else:
            # Whisper does not fit in 2 GB beside two chunks' trackers.
            check(media, options)
            seen = watch(media, start_pose(media, crops, kept))
            ingested = read()
        plan = voice_over(
            *(media, ingested, seen, outputs, out.parent, options.background),
            verify=options.verify,
            kept=kept,
        )
    if options.save_voice:
        saved_voices.save(options.save_voice, next(iter(plan.voices.values())))
    return Dub(plan, Outputs.of(out), tuple(line.id for line in plan.lines))


def _ingest(media: Media, options: Options, scratch: Path, kept: Journal) -> Ingested:
    with step("Reading the script"):
        from cospeech.speech.shelf import Shelf
        from cospeech.stages.ingest import ingest

        alone = replace(options, model="none")
        ingested = kept.once("ingest", partial(ingest, media, alone, scratch))
        model = prosody_model.load(options.model) if options.gestures else None
        return replace(ingested, model=model, shelf=Shelf(scratch))


def _while_watching(
    read: Callable[[], Ingested], media: Media, poses: Iterator[Keypoints]
) -> tuple[Ingested, Gestures]:
    with (
        step(WATCHING, len(cut_chunks(media))) as bar,
        meanwhile(partial(tokenize, media), counted(bar, poses)) as tokenized,
    ):
        return read(), _score(tokenized.result())


def _poses(media: Media, crops: bool, kept: Journal) -> Iterator[Keypoints]:
    def follow(chunk: Chunk) -> Keypoints:
        stage = partial(pose, media, chunk, CROP_PX if crops else None)
        return kept.once(f"pose-{chunk.start_s:.0f}", stage)

    load_runtime()  # not in the threads: a missing library is then reported before any work
    small = media.width * media.height <= SMALL_PIXELS
    return in_threads(follow, cut_chunks(media), POSE_THREADS if small else THREADS)


def start_pose(media: Media, crops: bool = False, kept: Journal = AFRESH) -> Iterator[Keypoints]:
    return track(WATCHING, _poses(media, crops, kept), len(cut_chunks(media)))


def watch(
    media: Media, keypoints: Iterator[Keypoints] | None = None, crops: bool = False
) -> Gestures:
    """The pose stage, unless its ``keypoints`` are given, then tokenize and score."""
    return _score(tokenize(media, keypoints or start_pose(media, crops)))


def _score(gestures: Gestures) -> Gestures:
    release_memory()

    from cospeech import gesture_lm
    from cospeech.stages.score import score

    return score(gestures, gesture_lm.load())


def watching_models() -> dict[str, str]:
    from cospeech import gesture_lm

    return {"pose": hub.version("pose"), gesture_lm.NAME: gesture_lm.load().version}


def voice_over(
    media: Media,
    ingested: Ingested,
    gestures: Gestures | None,
    outputs: Outputs,
    folder: Path,
    background: Path | None = None,
    solver: bool = True,
    verify: bool = False,
    kept: Journal = AFRESH,
) -> Plan:
    """The style, speak and assemble stages. ``folder`` is where the outputs will end up."""
    from cospeech.stages.assemble import assemble, make_plan
    from cospeech.stages.speak import speak
    from cospeech.stages.style import style

    model = ingested.model if gestures else None

    def make(line: ScriptLine) -> tuple[Line, bytes]:
        release_memory()
        styled = style(line, gestures, model) if gestures and model else None
        reading = ingested.shelf.take(line.id) if ingested.shelf else None
        spoken = speak(line, gestures, media.duration_s, styled, solver, reading)
        return spoken.line, as_part(spoken.sound)

    def say(line: ScriptLine) -> Line:
        planned, part = kept.once(f"line-{line.id}", partial(make, line))
        outputs.part(line.id).write_bytes(part)
        return planned

    # The shortest come last, so that no core waits long for the other at the end.
    queue = sorted(ingested.lines, key=lambda line: -len(line.tokens))
    said = {line.id: line for line in track("Speaking", sharing_cores(say, queue), len(queue))}
    lines = [said[line.id] for line in ingested.lines]
    heard = ingested.heard
    if verify:
        from cospeech.verify import verify as listen

        lines = listen(lines, [outputs.part(line.id) for line in lines], heard.lang, heard.glossary)
    with step("Mixing"):
        models = {prosody_model.NAME: model.version} if model else {}
        models |= watching_models() if gestures else {}
        plan = make_plan(media, heard, lines, gestures, models, outputs, folder, background)
        assemble(media, plan, gestures, ingested.speech, outputs, background)
    return plan
