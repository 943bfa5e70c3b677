"""What more than one stage reads of a job."""

from pathlib import Path
from typing import Any

from cospeech.features import Key
from cospeech.gestures import Gestures
from cospeech.media.probe import Media
from cospeech_services.records import Task
from cospeech_services.servers import Servers


def fetch_input(servers: Servers, task: Task, role: str, folder: Path) -> Path | None:
    if not (given := task.inputs.get(role)):
        return None
    return servers.bucket.download(given.stored.key, folder / role / given.name)


def media_of(task: Task, path: Path | None = None) -> Media:
    """With no ``path``, for a stage that never opens the video."""
    return Media(path or Path(task.inputs["video"].name), **task.facts.media)


def feature_key(task: Task) -> Key:
    assert task.facts.extractor
    return Key(task.inputs["video"].stored.sha256, task.facts.extractor)


def scored_name(extractor: str, models: dict[str, Any]) -> str:
    return f"{extractor}-{models['gesture-lm']}"


def score_key(task: Task) -> Key:
    key = feature_key(task)
    return Key(key.video, scored_name(key.extractor, task.facts.models))


def whole_gestures(servers: Servers, task: Task, scored: bool) -> Gestures:
    scores = score_key(task) if scored else None
    return servers.features.read_gestures(feature_key(task), scores, media_of(task).duration_s)
