"""Tokenize, for a whole video. The chunks' tracks then give way to the speaker's features."""

from pathlib import Path

from cospeech.features import FeatureError
from cospeech.stages.tokenize import tokenize
from cospeech_services.handlers.reading import feature_key, media_of
from cospeech_services.records import Result, Task
from cospeech_services.servers import Servers


def load(servers: Servers) -> None:
    servers.features.ping()


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    features, key, media = servers.features, feature_key(task), media_of(task)
    if not features.has_gestures(key, media.duration_s):
        try:
            gestures = tokenize(media, features.read_tracks(key, task.facts.chunks))
        except FeatureError:
            # Another job of this video may have just finished, and dropped the tracks.
            if not features.has_gestures(key, media.duration_s):
                raise
        else:
            features.write_gestures(key, gestures)
    features.drop_tracks(key, media.duration_s)
    return Result()
