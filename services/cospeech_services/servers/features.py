"""The features of the cluster's videos, in Feast's online store on Redis.

Pose writes each chunk's tracks, tokenize the speaker's keypoints and tokens, and score the strokes
as one gesture model judges them. Every row is keyed by content, so a repeat changes nothing.
"""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import feast
import numpy as np
import redis
from feast.infra.key_encoding_utils import serialize_entity_key
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.protos.feast.types.Value_pb2 import Value
from redis.connection import parse_url

from cospeech.features import FeatureError, Key, online, rows
from cospeech.features.tracks import pack_keypoints, unpack_keypoints
from cospeech.features.views import LOCAL, VIEWS, definitions, entity, references
from cospeech.gestures import SPEED_STEP_S, Gestures
from cospeech.keypoints import Keypoints
from cospeech_services.scratch import scratch
from cospeech_services.settings import Settings

_VIEWS = VIEWS | {"tracks": ("tracks",), "scores": ("scored",)}
_LOST = "the feature store has lost this video's features. Retry the job."


class Features:
    def __init__(self, settings: Settings) -> None:
        options = _options(settings)
        self._redis = redis.Redis(**options)
        self._project = settings.kafka_prefix.replace("-", "_").replace(".", "_")
        # Feast splits this text at commas, and then reads each value as JSON.
        pairs = (f"{name}={json.dumps(value)}" for name, value in options.items())
        address = f"{options['host']}:{options['port']}"
        text = ",".join([address, *(pair.replace(",", r"\u002c") for pair in pairs)])
        store = {"type": "redis", "connection_string": text}
        # The registry holds only the definitions, so each process makes its own.
        folder = Path(tempfile.mkdtemp(dir=scratch()))
        config = LOCAL | {"project": self._project, "online_store": store}
        self._feast = feast.FeatureStore(str(folder), feast.RepoConfig(**config, repo_path=folder))
        self._feast.apply(list(definitions(_VIEWS)))

    def ping(self) -> None:
        self._redis.ping()

    def write_tracks(self, key: Key, chunk: int, keypoints: Keypoints) -> None:
        row = entity(_tracks(key), chunk) | {"tracks": pack_keypoints(keypoints)}
        online.write(self._feast, "tracks", [row])

    def read_tracks(self, key: Key, chunks: int) -> Iterator[Keypoints]:
        for chunk in range(chunks):
            (row,) = self._read(_tracks(key), ["tracks:tracks"], range(chunk, chunk + 1))
            yield unpack_keypoints(row["tracks"])

    def has_tracks(self, key: Key, chunk: int) -> bool:
        return bool(self._redis.exists(self._redis_key(_tracks(key), chunk)))

    def drop_tracks(self, key: Key, duration_s: float) -> None:
        self._drop(_tracks(key), duration_s)

    def write_gestures(self, key: Key, gestures: Gestures) -> None:
        parts = [entity(key, row["part"]) | dict(row) for row in rows.to_rows(gestures)]
        for view in VIEWS:
            online.write(self._feast, view, parts)

    def has_gestures(self, key: Key, duration_s: float) -> bool:
        # The tokens are written last.
        return bool(online.read(self._feast, ["tokens:parts"], key, _all(duration_s)))

    def write_scores(self, key: Key, gestures: Gestures) -> None:
        parts = enumerate(rows.stroke_parts(gestures))
        scored = [entity(key, part) | {"scored": strokes} for part, strokes in parts]
        online.write(self._feast, "scores", scored)

    def has_scores(self, key: Key, duration_s: float) -> bool:
        return bool(online.read(self._feast, ["scores:scored"], key, _all(duration_s)))

    def read_gestures(self, key: Key, scores: Key | None, duration_s: float) -> Gestures:
        """The whole video's, without crops."""
        return self._gestures(key, scores, _all(duration_s), crops=False)

    def read_around(
        self, key: Key, scores: Key, duration_s: float, start_s: float, end_s: float, crops: bool
    ) -> Gestures:
        """Gestures that are the video's own between two times, and may be blank elsewhere."""
        last = _all(duration_s)[-1]
        first, final = (min(last, max(0, int(s // rows.ROW_S))) for s in (start_s - 1, end_s + 1))
        near = self._gestures(key, scores, range(first, final + 1), crops)
        # A still picture can last for minutes, and the frame in view at the start is needed.
        while first and not (near.times_s <= start_s).any():
            first = max(0, 2 * first - final - 1)
            near = self._gestures(key, scores, range(first, final + 1), crops)
        before = round(first * rows.ROW_S / SPEED_STEP_S)
        padded: dict[str, Any] = {n: np.pad(getattr(near, n), (before, 0)) for n in rows.BY_STEP}
        return replace(near, **padded)

    def drop(self, key: Key, duration_s: float) -> None:
        self.drop_tracks(key, duration_s)
        self._drop(key, duration_s)

    def _drop(self, key: Key, duration_s: float) -> None:
        """Feast can delete a whole view, but not one entity's rows. Chunks are fewer than rows."""
        self._redis.unlink(*(self._redis_key(key, part) for part in _all(duration_s)))

    def _gestures(self, key: Key, scores: Key | None, parts: range, crops: bool) -> Gestures:
        found = self._read(key, references(crops), parts)
        if scores:
            pairs = zip(found, self._read(scores, ["scores:scored"], parts), strict=True)
            found = [dict(row) | {"strokes": scored["scored"]} for row, scored in pairs]
        return rows.from_rows(found)

    def _read(self, key: Key, names: list[str], parts: range) -> list[rows.Row]:
        if found := online.read(self._feast, names, key, parts):
            return found
        raise FeatureError(_LOST)

    def _redis_key(self, key: Key, part: int) -> bytes:
        values = [Value(string_val=key.video), Value(string_val=key.extractor)]
        name = EntityKey(
            join_keys=[*Key._fields, "part"], entity_values=[*values, Value(int64_val=part)]
        )
        version = LOCAL["entity_key_serialization_version"]
        return serialize_entity_key(name, version) + self._project.encode()


def _tracks(key: Key) -> Key:
    return Key(key.video, f"{key.extractor}-tracks")


def _all(duration_s: float) -> range:
    return range(rows.part_count(duration_s))


def _options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {"port": 6379, "socket_timeout": 30, "socket_connect_timeout": 5}
    options |= parse_url(settings.redis_url.get_secret_value())
    if options.pop("connection_class", None):
        options |= {"ssl": True, "ssl_ca_certs": settings.ca_file and str(settings.ca_file)}
    if settings.redis_password:
        options["password"] = settings.redis_password.get_secret_value()
    return options
