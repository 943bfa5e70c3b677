"""Pose, for one chunk. It fetches only the part of the video that it decodes."""

from functools import partial
from pathlib import Path

from cospeech.blazepose import load_runtime
from cospeech.media.streamed import streamed
from cospeech.stages.pose import cut_chunks, pose
from cospeech_models.skeleton import CROP_PX
from cospeech_services.handlers.reading import feature_key, media_of
from cospeech_services.records import Result, Task
from cospeech_services.servers import Servers


def load(servers: Servers) -> None:
    servers.features.ping()
    load_runtime()


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    key, video = feature_key(task), task.inputs["video"]
    # Jobs that dub one video into several languages begin together, and find nothing stored.
    if servers.features.has_gestures(key, media_of(task).duration_s):
        return Result()
    if not servers.features.has_tracks(key, task.piece):
        fetch = partial(servers.bucket.get, video.stored.key)
        with streamed(video.name, video.stored.size_bytes, fetch) as path:
            media = media_of(task, path)
            chunk = cut_chunks(media)[task.piece]
            keypoints = pose(media, chunk, CROP_PX if task.facts.crops else None)
        servers.features.write_tracks(key, task.piece, keypoints)
    return Result()
