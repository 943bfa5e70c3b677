"""Assemble: from the plan and its lines' audio to the finished outputs."""

from collections.abc import Sequence
from pathlib import Path

from cospeech.gestures import Gestures
from cospeech.media.loudness import match_gain_db
from cospeech.media.mix import mix
from cospeech.media.mux import write_video
from cospeech.media.probe import Media
from cospeech.outputs import Outputs
from cospeech.plan import Line, Plan, Span, Video
from cospeech.report import to_html
from cospeech.subtitles import to_vtt


def make_plan(
    media: Media,
    lang: str,
    speech: Sequence[Span],
    lines: Sequence[Line],
    gestures: Gestures | None,
    models: dict[str, str],
    outputs: Outputs,
    folder: Path,
) -> Plan:
    """The lines' audio must be in ``outputs.parts``. ``folder`` is where the plan will end up."""
    return Plan(
        video=Video.of(media, folder),
        lang=lang,
        gestures=gestures is not None,
        gain_db=match_gain_db(media, speech, [outputs.part(line.id) for line in lines]),
        models=models,
        lines=tuple(lines),
        strokes=gestures.strokes if gestures else (),
    )


def assemble(
    media: Media,
    plan: Plan,
    gestures: Gestures | None,
    speech: Sequence[Span],
    outputs: Outputs,
    background: Path | None,
) -> None:
    """Write every output but the lines' audio, which must be in ``outputs.parts`` already."""
    parts = [outputs.part(line.id) for line in plan.lines]
    write_video(outputs.video, media, mix(media, plan, parts, speech, background), plan.lang)
    outputs.plan.write_text(plan.to_json(), encoding="utf-8")
    outputs.subtitles.write_text(to_vtt(plan.lines), encoding="utf-8")
    shown = gestures or Gestures.none(media.duration_s)
    outputs.report.write_text(to_html(plan, shown, outputs.video.name), encoding="utf-8")
