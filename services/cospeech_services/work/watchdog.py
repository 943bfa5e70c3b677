"""After two rebalances in a row, kafka-python can stop fetching a partition, with no error."""

import time
from collections.abc import Iterable

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError

EVERY_S = 5
_PATIENCE_MS = 10_000


class Watchdog:
    def __init__(self, kafka: KafkaConsumer) -> None:
        self._kafka = kafka
        self._flowing: set[TopicPartition] = set()
        self._behind: set[TopicPartition] = set()
        self._next_s = time.monotonic() + EVERY_S

    def check(self, arrived: Iterable[TopicPartition]) -> None:
        """Raises a ``KafkaError`` if a partition was behind at two looks, and gave nothing between.

        One look is not enough, because a message may be on its way.
        """
        self._flowing.update(arrived)
        if time.monotonic() < self._next_s:
            return
        quiet = self._kafka.assignment() - self._kafka.paused() - self._flowing
        ends = self._kafka.end_offsets(list(quiet), _PATIENCE_MS) if quiet else {}
        behind = {part for part, end in ends.items() if self._is_behind(part, end)}
        if stalled := behind & self._behind:
            part = min(stalled)
            raise KafkaTimeoutError(f"nothing comes from {part.topic}:{part.partition}")
        self._flowing, self._behind, self._next_s = set(), behind, time.monotonic() + EVERY_S

    def _is_behind(self, part: TopicPartition, end: int) -> bool:
        try:
            position = self._kafka.position(part, timeout_ms=500)
        except KeyError:  # it was given to another just now
            return False
        return position is None or position < end
