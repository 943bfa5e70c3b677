"""Ray Serve's policy for a stage: as many replicas as its lag in Kafka calls for."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from cospeech_services.logs import log
from cospeech_services.servers.broker import Broker
from cospeech_services.settings import read_settings

_EVERY_S = 2


class LagPolicy:
    """It runs in Serve's controller, which applies the bounds and delays, and must never wait."""

    def __init__(self, stage: str, lag_per_replica: float) -> None:
        self._stage, self._lag_per_replica = stage, lag_per_replica
        self._broker = Broker(read_settings())
        self._reader = ThreadPoolExecutor(1)  # the broker gives up on a reading that is overdue
        self._reading: Future[dict[str, int]] | None = None
        self._lag: int | None = None
        self._next_s = 0.0

    def __call__(self, context: Any) -> tuple[int, dict]:
        if self._reading and self._reading.done():
            if error := self._reading.exception():
                log.warning("cannot read the lag of %s: %r", self._stage, error)
            self._lag = None if error else self._reading.result()[self._stage]
            self._reading, self._next_s = None, time.monotonic() + _EVERY_S
        if not self._reading and time.monotonic() >= self._next_s:
            self._reading = self._reader.submit(self._broker.lag, [self._stage])
        if self._lag is None:  # Kafka is away, which says nothing of the load
            return context.target_num_replicas, {}
        return math.ceil(self._lag / self._lag_per_replica), {}
