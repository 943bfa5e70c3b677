"""``cospeech analyze``: one video's gestures, as JSON, CSV, ELAN and a preview."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from cospeech import hub
from cospeech.analysis import elan, tables
from cospeech.analysis.preview import Spool, write_preview
from cospeech.analysis.record import Analysis, Apex, label_lines
from cospeech.analysis.word_times import TimedLine, time_script
from cospeech.corpus import compress
from cospeech.dubbing import start_pose, watch, watching_models
from cospeech.errors import MediaError, OutputError
from cospeech.gestures import Gestures
from cospeech.media.probe import probe
from cospeech.plan import Video
from cospeech.script import read_script
from cospeech.staging import check_is_file, staged_files

_TIMING_MODELS = {"alignment": "wav2vec2", "transcription": "whisper-base"}


class Files(NamedTuple):
    json: Path
    frames: Path
    strokes: Path
    words: Path
    elan: Path
    preview: Path

    @classmethod
    def of(cls, out: Path) -> Self:
        suffixes = (".csv", ".strokes.csv", ".words.csv", ".eaf", ".preview.mp4")
        return cls(out, *map(out.with_suffix, suffixes))


def analyze(video: Path, script: Path | None, output: Path, preview: bool = False) -> Analysis:
    """Raises ``CospeechError``, and writes nothing, if an input cannot be used."""
    if output.suffix.lower() != ".json":
        raise OutputError(f"the output {output} is not JSON; give a name that ends in .json")
    media, final = probe(video), Files.of(output)
    text = read_script(script) if script else None

    def check_replaceable(path: Path) -> None:
        check_is_file(path)
        if path == final.elan.resolve() and not elan.is_untouched(path):
            raise OutputError(
                f"{final.elan} may hold your own annotations; move it or choose another name"
            )

    written = final if preview else final[:-1]
    with staged_files(written, [video, *filter(None, [script])], check_replaceable) as stage:
        draft = Files.of(stage / output.name)
        lines = time_script(media, text) if text else []
        if preview:
            spool = Spool(stage)
            gestures = watch(media, map(spool.keep, start_pose(media)))
        else:
            gestures = watch(media)
        script_sha256 = file_sha256(script) if script else None
        analysis = describe(Video.of(media, output.parent), script_sha256, gestures, lines)
        draft.json.write_text(analysis.model_dump_json() + "\n", encoding="utf-8")
        tables.write_frames(draft.frames, analysis)
        tables.write_strokes(draft.strokes, analysis)
        tables.write_words(draft.words, analysis)
        elan.write_elan(draft.elan, analysis, video)
        if preview:
            write_preview(draft.preview, media, spool, gestures, analysis)
    return analysis


def describe(
    video: Video,
    script_sha256: str | None,
    gestures: Gestures,
    lines: Sequence[TimedLine],
    tracker: str | None = None,
) -> Analysis:
    """``tracker`` names what found the poses, if the pose stage did not."""
    labelled = tuple(label_lines(lines, gestures, video.duration_s))
    used = [name for way, name in _TIMING_MODELS.items() if any(x.timed_by == way for x in lines)]
    versions = {name: hub.version(name) for name in used}
    return Analysis(
        video=video,
        script_sha256=script_sha256,
        models=watching_models() | versions | ({"pose": tracker} if tracker else {}),
        times_s=gestures.times_s.round(4).tolist(),
        labels=gestures.labels.tolist(),
        body_labels=gestures.body_labels.tolist(),
        apexes=tuple(map(Apex.of, gestures.strokes)),
        lines=labelled,
        compressed=compress(word.label for line in labelled for word in line.words),
    )


def file_sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise MediaError(f"cannot read {path} ({error.strerror}); fix or remove it") from error
