"""What Feast is told: two feature views, whose entity is one part of one video's features."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
from feast import Entity, FeatureView, Field, FileSource
from feast.types import Bytes, Int64, String

from cospeech.features import Key
from cospeech.features.rows import Row

# Paths are relative to the store's folder, so that it can be moved.
REGISTRY, ONLINE, OFFLINE = "registry.db", "online.db", "offline"
LOCAL: dict[str, Any] = {
    "project": "cospeech",
    "provider": "local",
    "registry": REGISTRY,
    "offline_store": {"type": "dask"},
    "online_store": {"type": "sqlite", "path": ONLINE},
    "entity_key_serialization_version": 3,
}

VIEWS: dict[str, tuple[str, ...]] = {
    "keypoints": ("joints", "crops"),
    "tokens": (
        "parts",
        "times_s",
        "labels",
        "body_labels",
        "middle_x",
        "speed",
        "person",
        "hands",
        "strokes",
    ),
}

# A key names its content, so time picks nothing: every row has the same one.
_TIME, _WHEN = "event_timestamp", datetime(2000, 1, 1, tzinfo=UTC)
_KEYS = ("video", "extractor", "part")
_TYPES = {"video": String, "extractor": String, "part": Int64, "parts": Int64}
_ARROW_TYPES: dict[object, pa.DataType] = {
    String: pa.string(),
    Int64: pa.int64(),
    Bytes: pa.large_binary(),
}


def definitions(features: Mapping[str, Sequence[str]] = VIEWS) -> list[Entity | FeatureView]:
    entities = [Entity(name=key, value_type=_TYPES[key].to_value_type()) for key in _KEYS]
    views = [
        FeatureView(
            name=view,
            entities=entities,
            schema=_fields(names),
            source=FileSource(name=view, path=f"{OFFLINE}/{view}", timestamp_field=_TIME),
        )
        for view, names in features.items()
    ]
    return [*entities, *views]


def entity(key: Key, part: int) -> dict[str, Any]:
    """The columns that name a row."""
    return {**key._asdict(), "part": part, _TIME: _WHEN}


def key_of(row: Row) -> Key:
    return Key(row["video"], row["extractor"])


def references(crops: bool = True) -> list[str]:
    return [
        f"{view}:{name}"
        for view, names in VIEWS.items()
        for name in names
        if crops or name != "crops"
    ]


def schema(view: str) -> pa.Schema:
    """Of the view's Parquet files."""
    columns = [(field.name, _ARROW_TYPES[field.dtype]) for field in _fields(VIEWS[view])]
    return pa.schema([*columns, (_TIME, pa.timestamp("us", "UTC"))])


def _fields(names: Sequence[str]) -> list[Field]:
    return [Field(name=name, dtype=_TYPES.get(name, Bytes)) for name in (*_KEYS, *names)]
