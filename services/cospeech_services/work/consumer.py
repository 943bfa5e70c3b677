"""A stage's consumer. Work runs beside the polling, so no length of it costs a partition."""

import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Thread

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from cospeech.errors import OptionError
from cospeech_services.logs import log
from cospeech_services.servers import Servers
from cospeech_services.servers.outage import cause
from cospeech_services.work.watchdog import Watchdog
from cospeech_services.work.worker import Worker

_BUFFERED = 64  # of one partition's messages
_HUNG_S = 120  # without coming back from the client, which has waits with no timeout


class Consumer:
    """It loads its models, and only then joins its group. ``batch`` pieces a lane run at once."""

    def __init__(self, servers: Servers, stage: str, batch: int, gpu: bool, stop: Event) -> None:
        if gpu:
            _require_cuda(stage)
        self._broker, self._stage, self._stop = servers.broker, stage, stop
        self._worker = Worker(servers, stage, stop)
        self._lanes = {topic: ThreadPoolExecutor(batch) for topic in self._broker.topics(stage)}
        self._taken: dict[TopicPartition, dict[int, Future]] = defaultdict(dict)  # by offset
        self._polled_s = time.monotonic()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def healthy(self) -> bool:
        hung = time.monotonic() - self._polled_s > _HUNG_S
        return self._thread.is_alive() and not hung and not self._worker.stuck

    def drain(self) -> None:
        """Finishes the pieces in hand, and leaves those that have not begun to others."""
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._consume()
            except KafkaError as error:
                self._polled_s = time.monotonic()
                log.warning(
                    "waiting for Kafka", extra={"stage": self._stage, "cause": cause(error)}
                )
                self._stop.wait(1)
        for lane in self._lanes.values():
            lane.shutdown(cancel_futures=True)

    def _consume(self) -> None:
        kafka = self._broker.consumer(self._stage)
        watchdog = Watchdog(kafka)
        try:
            while not self._stop.is_set():
                arrived = kafka.poll(timeout_ms=500)
                self._polled_s = time.monotonic()
                for part, messages in arrived.items():
                    taken, lane = self._taken[part], self._lanes[part.topic]
                    for message in messages:
                        if message.offset not in taken:
                            taken[message.offset] = lane.submit(self._receive, message.value)
                self._settle(kafka)
                watchdog.check(arrived)
            # It leaves the group at once. Leases keep others from the pieces that it still holds.
            self._settle(kafka)
        finally:
            with suppress(KafkaError):
                kafka.close(autocommit=False, timeout_ms=5000)

    def _receive(self, content: bytes | None) -> None:
        try:
            self._worker.receive(content)
        except Exception:
            # The task is still in the database, so the keeper will send it again.
            log.exception("cannot settle a message", extra={"stage": self._stage})

    def _settle(self, kafka: KafkaConsumer) -> None:
        """Commits each partition up to its first message that is not done."""
        owned, offsets = kafka.assignment(), {}
        for part, taken in self._taken.items():
            if part not in owned:
                for future in taken.values():
                    future.cancel()
                taken.clear()
                continue
            while taken and taken[first := min(taken)].done():
                del taken[first]
                offsets[part] = OffsetAndMetadata(first + 1)
            (kafka.pause if len(taken) >= _BUFFERED else kafka.resume)(part)
        if offsets:
            kafka.commit(offsets, timeout_ms=10_000)


def _require_cuda(stage: str) -> None:
    from cospeech.device import device

    if device().type != "cuda":
        raise OptionError(
            f"{stage} was given a GPU, but PyTorch finds none. Use the CUDA image on a node with "
            "NVIDIA's driver, or ask for no GPU."
        )
