"""Score, for a whole video."""

from pathlib import Path

from cospeech import gesture_lm
from cospeech.stages.score import score
from cospeech_services import models
from cospeech_services.handlers.reading import media_of, score_key, whole_gestures
from cospeech_services.records import Result, Task
from cospeech_services.servers import Servers


def load(servers: Servers) -> None:
    servers.features.ping()


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    result, key = Result(), score_key(task)
    kept = servers.features.has_scores(key, media_of(task).duration_s)
    result.counts.cache("scores", kept)
    if not kept:
        lm = models.language_model(servers, task.facts.models[gesture_lm.NAME])
        servers.features.write_scores(key, score(whole_gestures(servers, task, scored=False), lm))
    return result
