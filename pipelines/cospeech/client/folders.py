"""The files of a folder to send."""

from pathlib import Path

from cospeech import registry
from cospeech.client.upload import Form, Part
from cospeech.clips import find_clips, walk
from cospeech.errors import MediaError


def evaluation_set(version: str, folder: Path, model: str) -> Form:
    if model == registry.LM:
        files = sorted(filter(Path.is_file, walk(folder)))
    else:
        clips = find_clips(folder, folder / "evaluation")
        files = sorted({path for clip in clips for path in (clip.video, clip.script) if path})
    if not files:
        raise MediaError(f"{folder} is empty. Give a data set that `cospeech prepare` made.")
    parts = [Part.of("file", path, path.relative_to(folder).as_posix()) for path in files]
    return Form(str(folder), {"version": version}, parts)
