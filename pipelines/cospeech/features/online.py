"""Rows to and from Feast's online store, a few at a time."""

from collections.abc import Sequence
from itertools import batched

import feast
import pandas as pd

from cospeech.features import Key
from cospeech.features.rows import Row
from cospeech.features.views import entity

_BATCH_ROWS = 16  # in one request


def write(store: feast.FeatureStore, view: str, rows: Sequence[Row]) -> None:
    """The rows may have more columns than the view."""
    for batch in batched(rows, _BATCH_ROWS, strict=False):
        store.write_to_online_store(view, pd.DataFrame(batch))


def read(store: feast.FeatureStore, features: list[str], key: Key, parts: range) -> list[Row]:
    """Nothing, unless every one of these rows is there."""
    rows: list[Row] = []
    for batch in batched(parts, _BATCH_ROWS, strict=False):
        wanted = [key._asdict() | {"part": part} for part in batch]
        found = store.get_online_features(features, wanted).to_dict()
        if any(None in column for column in found.values()):
            return []
        for at, part in enumerate(batch):
            rows.append(entity(key, part) | {name: found[name][at] for name in found})
    return rows
