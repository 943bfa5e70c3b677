"""A whole dub, in one process.

The stages that need PyTorch are imported late, so that pose need not wait for it to load.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cospeech import hub, prosody_model, saved_voices
from cospeech.blazepose import load_mediapipe
from cospeech.checking import check
from cospeech.gestures import Gestures
from cospeech.keypoints import Keypoints
from cospeech.media.probe import Media, probe
from cospeech.memory import release_memory
from cospeech.options import Options, PathLike
from cospeech.outputs import Outputs, staged, write_part
from cospeech.parallel import in_threads
from cospeech.plan import Plan
from cospeech.progress import step, track
from cospeech.prosody_model.header import read_header
from cospeech.stages.assemble import assemble, make_plan
from cospeech.stages.pose import cut_chunks, pose
from cospeech.stages.tokenize import tokenize
from cospeech_models.skeleton import CROP_PX

if TYPE_CHECKING:
    from cospeech.stages.ingest import Ingested


@dataclass(frozen=True)
class Dub:
    plan: Plan
    outputs: Outputs  # the paths of its video, plan, parts, subtitles and report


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
    output: PathLike | None = None,
) -> Dub:
    """Do what ``cospeech dub`` does. ``output`` defaults to ``VIDEO.dub.mp4`` beside the video.

    Raises ``CospeechError``, and writes nothing, if an input or an option cannot be used.
    """
    options = Options.parse(script, voice, lang, gestures, model, background, save_voice)
    if options.save_voice:
        saved_voices.check_free(options.save_voice)
    # Looked up once: an alias in the registry can move during a dub.
    weights = prosody_model.locate(options.model)
    options = replace(options, model=str(weights or "none"))
    crops = weights is not None and read_header(weights).shape.motion == "crops"
    media = probe(Path(video))
    out = Path(output) if output is not None else media.path.with_suffix(".dub.mp4")
    with staged(out, [media.path, *options.files]) as outputs:
        seen: Gestures | None
        if options.gestures and len(cut_chunks(media)) > 1:
            # Two chunks' trackers do not fit in 2 GB beside PyTorch, so they go before it loads.
            check(media, options)
            seen = watch(media, crops=crops)
            ingested = _ingest(media, options)
        else:
            keypoints = start_pose(media, crops) if options.gestures else None
            ingested = _ingest(media, options)
            seen = watch(media, keypoints) if keypoints else None
        plan = voice_over(media, ingested, seen, outputs, out.parent, options.background)
    if options.save_voice:
        (matched,) = plan.voices.values()
        saved_voices.save(options.save_voice, matched)
    return Dub(plan, Outputs.of(out))


def _ingest(media: Media, options: Options) -> Ingested:
    with step("Reading the script"):
        from cospeech.stages.ingest import ingest

        return ingest(media, options)


def start_pose(media: Media, crops: bool = False) -> Iterator[Keypoints]:
    load_mediapipe()  # not in the threads: a missing library is then reported before any work
    chunks = cut_chunks(media)
    stage = partial(pose, media, crop_px=CROP_PX if crops else None)
    return track("Following the hands", in_threads(stage, chunks), len(chunks))


def watch(
    media: Media, keypoints: Iterator[Keypoints] | None = None, crops: bool = False
) -> Gestures:
    """The pose stage, unless it has been started already, then tokenize and score."""
    gestures = tokenize(media, keypoints or start_pose(media, crops))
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
) -> Plan:
    """The style, speak and assemble stages. ``folder`` is where the outputs will end up."""
    from cospeech.stages.speak import speak
    from cospeech.stages.style import style

    lines, model = [], ingested.model if gestures else None
    for line in track("Speaking", ingested.lines, len(ingested.lines)):
        release_memory()
        styled = style(line, gestures, model) if gestures and model else None
        spoken = speak(line, gestures, media.duration_s, styled, solver)
        write_part(outputs.part(line.id), spoken.sound)
        lines.append(spoken.line)
    with step("Mixing"):
        models = {prosody_model.NAME: model.version} if model else {}
        models |= watching_models() if gestures else {}
        plan = make_plan(media, ingested.heard, lines, gestures, models, outputs, folder)
        assemble(media, plan, gestures, ingested.speech, outputs, background)
    return plan
