"""Writing a video's gestures to Feast, and reading them from its offline or its online store."""

import sqlite3
import warnings
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import feast
import pandas as pd
from feast.errors import FeastError
from google.protobuf.message import DecodeError

from cospeech.features import FeatureError, Key, offline, online
from cospeech.features.rows import Row, from_rows, to_rows
from cospeech.features.views import (
    LOCAL,
    ONLINE,
    REGISTRY,
    VIEWS,
    definitions,
    entity,
    key_of,
    references,
)
from cospeech.gestures import Gestures
from cospeech.staging import writing

# Dask raises NotImplementedError when it sorts the empty rows that stand for a missing video.
_DAMAGE = (OSError, ValueError, NotImplementedError, DecodeError, FeastError, zlib.error)


class FeatureStore:
    """Files and SQLite in ``folder``. ``config`` replaces keys of Feast's configuration."""

    def __init__(self, folder: Path, config: Mapping[str, Any] | None = None) -> None:
        self.folder = folder.absolute()
        settings = feast.RepoConfig(**LOCAL | dict(config or {}), repo_path=self.folder)
        self._feast = feast.FeatureStore(str(self.folder), settings)

    @classmethod
    def create(cls, folder: Path, config: Mapping[str, Any] | None = None) -> Self:
        """Makes the registry and the online tables. The features that are there stay."""
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / REGISTRY).unlink(missing_ok=True)  # it holds nothing but the definitions
        store = cls(folder, config)
        with store._online():
            store._feast.apply(list(definitions()))
        return store

    def write(self, key: Key, gestures: Gestures) -> None:
        """To both stores. A repeat does no harm."""
        rows = [{**entity(key, row["part"]), **row} for row in to_rows(gestures)]
        offline.add(self.folder, key, rows)
        for view in VIEWS:
            self._write_online(view, rows)

    def read_online(self, key: Key, crops: bool = True) -> Gestures | None:
        """None unless every row is there."""
        with self._online():
            rows = self._online_rows(key, crops)
            return from_rows(rows) if rows else None

    def read_offline(self, keys: Collection[Key], crops: bool = True) -> dict[Key, Gestures]:
        """Ask for all the videos at once: each of Feast's queries reads the whole store."""
        try:
            firsts = self._query(["tokens:parts"], [entity(key, 0) for key in set(keys)])
            counts = {key_of(row): int(row["parts"]) for row in firsts}
            wanted = [entity(key, part) for key, parts in counts.items() for part in range(parts)]
            videos = defaultdict(list)
            for row in self._query(references(crops), wanted):
                videos[key_of(row)].append(row)
            if lost := [key for key in keys if len(videos[key]) != counts.get(key)]:
                raise self._damaged(f"lacks the video {lost[0].video[:12]}")
            return {key: from_rows(videos.pop(key)) for key in counts}
        except _DAMAGE as error:
            raise self._damaged(f"is damaged ({type(error).__name__})") from error

    def pack(self, keys: Collection[Key]) -> None:
        """Rewrite the offline store from the online one, with only these videos.

        A query's time grows with the square of the number of files, and this leaves one a view.
        """
        with self._online():
            rows = (row for key in sorted(set(keys)) for row in self._online_rows(key))
            offline.replace(self.folder, rows)

    def restore(self, keys: Collection[Key]) -> None:
        """Copy to the online store those of these videos that only the offline one has."""
        with self._online():
            lost = {key for key in keys if not self._online_rows(key, crops=False)}
        for view in VIEWS if lost else ():
            for rows in offline.salvage(self.folder, view, lost):
                self._write_online(view, rows)

    def _query(self, features: list[str], entities: list[dict[str, Any]]) -> list[Row]:
        """The whole rows that were found, in the order of their parts."""
        if not entities:
            return []
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # from Dask
            found = self._feast.get_historical_features(pd.DataFrame(entities), features).to_df()
        return found.dropna().sort_values("part").to_dict("records")

    def _write_online(self, view: str, rows: Sequence[Row]) -> None:
        with self._online():
            online.write(self._feast, view, rows)

    def _online_rows(self, key: Key, crops: bool = True) -> list[Row]:
        first = online.read(self._feast, ["tokens:parts"], key, range(1))
        parts = range(first[0]["parts"] if first else 0)
        return online.read(self._feast, references(crops), key, parts)

    def _damaged(self, cause: str) -> FeatureError:
        return FeatureError(
            f"the feature store in {self.folder} {cause}. Run `cospeech prepare` again to mend it."
        )

    @contextmanager
    def _online(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, DecodeError, zlib.error) as error:
            raise FeatureError(
                f"cannot use the online store in {self.folder} ({error}). If the disk has room, "
                f"delete its {ONLINE} and run `cospeech prepare` again."
            ) from error
