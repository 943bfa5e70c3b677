"""Counters, kept in the database: each changes with the work that it counts, so exactly once."""

import json
import math
import random
from collections import defaultdict
from typing import Self

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from cospeech_services.database.tables import counters

BUCKETS_S = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 90, 180, 600, 1800, 7200, 28800, math.inf)
_SHARDS = 8


class Counts:
    def __init__(self) -> None:
        self._values: dict[tuple[str, str], float] = defaultdict(float)

    def add(self, name: str, *labels: str, value: float = 1) -> Self:
        self._values[name, json.dumps(labels)] += value
        return self

    def observe(self, name: str, *labels: str, seconds: float) -> None:
        self.add(name, *labels, str(next(edge for edge in BUCKETS_S if seconds <= edge)))
        self.add(name, *labels, "sum", value=seconds)

    def cache(self, name: str, hit: bool) -> None:
        self.add("cache", name, "hit" if hit else "miss")

    def save(self, connection: Connection, *others: Counts) -> None:
        """Last in its transaction. Rows are locked in one order, so that none deadlocks."""
        total: dict[tuple[str, str], float] = defaultdict(float)
        for counts in (self, *others):
            for key, value in counts._values.items():
                total[key] += value
        shard = random.randrange(_SHARDS)
        rows = [
            {"name": name, "labels": labels, "shard": shard, "value": value}
            for (name, labels), value in sorted(total.items())
        ]
        if rows:
            connection.execute(_ADD, rows)


_ADD = insert(counters).on_conflict_do_update(
    constraint=counters.primary_key,
    set_={"value": counters.c.value + insert(counters).excluded.value},
)


def totals(connection: Connection) -> dict[str, dict[tuple[str, ...], float]]:
    found: dict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
    keys = counters.c.name, counters.c.labels
    sums = select(*keys, func.sum(counters.c.value)).group_by(*keys)
    for name, labels, value in connection.execute(sums):
        found[name][tuple(json.loads(labels))] = value
    return found
