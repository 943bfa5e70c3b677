"""Assemble: from the plan and its lines' audio to the finished outputs."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from cospeech.gestures import Gestures
from cospeech.media.loudness import match_gain_db
from cospeech.media.mix import mix
from cospeech.media.mux import write_video
from cospeech.media.probe import Media
from cospeech.outputs import Outputs
from cospeech.parallel import one_ahead
from cospeech.plan import Line, MatchedVoice, Note, Plan, Record, Span, Term, Video, reference
from cospeech.report import to_html
from cospeech.scene import Scene, write_scene
from cospeech.subtitles import to_vtt


class Heard(Record):
    """What ingest leaves for assemble."""

    lang: str
    speech: tuple[Span, ...]
    models: dict[str, str]
    voices: dict[str, MatchedVoice] = Field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    source_lang: str | None = None
    glossary: tuple[Term, ...] = ()


def make_plan(
    media: Media,
    heard: Heard,
    lines: Sequence[Line],
    gestures: Gestures | None,
    models: dict[str, str],
    outputs: Outputs,
    folder: Path,
    background: Path | None = None,
) -> Plan:
    """The lines' audio must be in ``outputs.parts``. ``folder`` is where the plan will end up.

    ``models`` are those of the stages after ingest.
    """
    return Plan(
        video=Video.of(media, folder),
        lang=heard.lang,
        source_lang=heard.source_lang,
        gestures=gestures is not None,
        background=reference(background, folder) if background else None,
        gain_db=match_gain_db(media, heard.speech, [outputs.part(line.id) for line in lines]),
        models=heard.models | models,
        notes=heard.notes,
        glossary=heard.glossary,
        lines=tuple(lines),
        strokes=gestures.strokes if gestures else (),
        voices=heard.voices,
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
    sound = one_ahead(mix(media, plan, parts, speech, background))
    write_video(outputs.video, media, sound, plan.lang)
    outputs.plan.write_text(plan.to_json(), encoding="utf-8")
    write_scene(outputs.scene, Scene(plan, speech, gestures))
    outputs.subtitles.write_text(to_vtt(plan.lines), encoding="utf-8")
    shown = gestures or Gestures.none(media.duration_s)
    outputs.report.write_text(to_html(plan, shown, outputs.video.name), encoding="utf-8")
