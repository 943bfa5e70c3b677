"""Kafka: a topic for each lane of each stage, and one for dead letters."""

import json
import random
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future, wait
from functools import partial
from threading import Lock, Thread
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetSpec, TopicPartition
from kafka.errors import KafkaTimeoutError, UnknownTopicOrPartitionError

from cospeech_services.settings import Settings
from cospeech_services.stages import STAGES, Lane, lanes

_PATIENCE_MS = 10_000
OVERDUE_S = 20  # for all the requests of one question to the admin client


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.dead = f"{settings.kafka_prefix}.dead"
        password = settings.kafka_password
        self.access: dict[str, Any] = {
            "bootstrap_servers": [server.strip() for server in settings.kafka_servers.split(",")],
            "security_protocol": settings.kafka_protocol,
            "sasl_mechanism": settings.kafka_mechanism,
            "sasl_plain_username": settings.kafka_user,
            "sasl_plain_password": password and password.get_secret_value(),
            "ssl_cafile": settings.ca_file and str(settings.ca_file),
            "bootstrap_timeout_ms": _PATIENCE_MS,
            "reconnect_backoff_max_ms": 2000,
        }
        self._producer: KafkaProducer | None = None
        self._admin: Future[KafkaAdminClient] | None = None
        self._producing, self._administering = Lock(), Lock()
        self._turns: dict[str, int] = {}

    def group(self, stage: str) -> str:
        return f"{self._settings.kafka_prefix}.{stage}"

    def topic(self, stage: str, lane: Lane = "short") -> str:
        return self.group(stage) + (".long" if lane == "long" and lane in lanes(stage) else "")

    def topics(self, stage: str) -> list[str]:
        return [self.topic(stage, lane) for lane in lanes(stage)]

    def create_topics(self) -> None:
        count, copies = self._settings.kafka_partitions, self._settings.kafka_replication
        wanted = [self.dead, *(topic for stage in STAGES for topic in self.topics(stage))]

        def create(admin: KafkaAdminClient) -> None:
            found = _partitions(admin, set(admin.list_topics()).intersection(wanted))
            shape = {"num_partitions": count, "replication_factor": copies}
            if missing := {topic: shape for topic in wanted if topic not in found}:
                admin.create_topics(missing)
            if narrow := {topic: count for topic, known in found.items() if known < count}:
                admin.create_partitions(narrow)

        self._ask(create)

    def send(self, messages: Iterable[tuple[str, bytes]]) -> None:
        """Returns once the brokers hold them all."""
        with self._producing:
            self._producer = self._producer or KafkaProducer(
                **self.access,
                allow_auto_create_topics=False,
                metrics_enabled=False,
                enable_idempotence=False,  # a repeat is harmless, and a restart then loses no state
                max_block_ms=_PATIENCE_MS,
                request_timeout_ms=_PATIENCE_MS // 2,
                delivery_timeout_ms=_PATIENCE_MS,
            )
            sent = [
                self._producer.send(topic, value, partition=self._next(self._producer, topic))
                for topic, value in messages
            ]
        for receipt in sent:
            receipt.get(2 * _PATIENCE_MS / 1000)

    def bury(self, stage: str, message: bytes, cause: str) -> None:
        text = message[:10_000].decode(errors="backslashreplace")
        letter = json.dumps({"stage": stage, "cause": cause, "message": text})
        self.send([(self.dead, letter.encode())])

    def consumer(self, stage: str) -> KafkaConsumer:
        session_ms = round(1000 * max(6, self._settings.lease_s))  # brokers allow no less
        return KafkaConsumer(
            *self.topics(stage),
            **self.access,
            group_id=self.group(stage),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            metrics_enabled=False,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=2000,
            fetch_max_wait_ms=2000,
            metadata_max_age_ms=30_000,  # to notice new partitions
        )

    def lag(self, stages: Collection[str]) -> dict[str, int]:
        """How many of each stage's messages are waiting, or being worked on."""
        return self._ask(partial(self._lag, stages))

    def _lag(self, stages: Collection[str], admin: KafkaAdminClient) -> dict[str, int]:
        counts = _partitions(admin, [topic for one in stages for topic in self.topics(one)])
        parts = [TopicPartition(topic, i) for topic, n in counts.items() for i in range(n)]
        # Read first, so that no lag comes out below zero.
        done = admin.list_group_offsets({self.group(stage): None for stage in stages})
        firsts, ends = (
            admin.list_partition_offsets(dict.fromkeys(parts, edge), timeout_ms=_PATIENCE_MS)
            for edge in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )

        def behind(stage: str, part: TopicPartition) -> int:
            committed = done[self.group(stage)].get(part)
            return ends[part].offset - max(
                firsts[part].offset, committed.offset if committed else 0
            )

        return {
            stage: sum(behind(stage, part) for part in parts if part.topic in self.topics(stage))
            for stage in stages
        }

    def members(self) -> dict[str, int]:
        """How many consumers each stage has."""
        groups = self._ask(lambda admin: admin.describe_groups(list(map(self.group, STAGES))))
        return {stage: len(groups[self.group(stage)]["members"]) for stage in STAGES}

    def _next(self, producer: KafkaProducer, topic: str) -> int:
        """Partitions are taken in turn, and by a long stride: a consumer's are neighbours."""
        known = sorted(producer.partitions_for(topic), key=lambda i: f"{i:016b}"[::-1])
        self._turns[topic] = self._turns.get(topic, random.randrange(len(known))) + 1
        return known[self._turns[topic] % len(known)]

    def _ask[Answer](self, question: Callable[[KafkaAdminClient], Answer]) -> Answer:
        """A client that fails, or is overdue, is replaced: after a broker's crash it may hold a
        coordinator that has moved, or wait for ever, whatever its timeouts.
        """
        with self._administering:
            client = self._admin or _aside(
                lambda: KafkaAdminClient(**self.access, request_timeout_ms=_PATIENCE_MS)
            )
            answer = _aside(lambda: question(client.result()))
            self._admin = None
            try:
                if not wait([answer], OVERDUE_S).done:
                    raise KafkaTimeoutError(f"no answer in {OVERDUE_S} s")
                found = answer.result()
            except Exception:
                _aside(lambda: client.result().close())  # which also frees a thread that waits
                raise
            self._admin = client
            return found


def _aside[Result](action: Callable[[], Result]) -> Future[Result]:
    """Runs in a thread of its own, which unlike a pool's cannot keep the process from ending."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(action())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


def _partitions(admin: KafkaAdminClient, topics: Collection[str]) -> dict[str, int]:
    found = admin.describe_topics(list(topics)) if topics else []
    counts = {topic["name"]: len(topic["partitions"]) for topic in found}
    if missing := [topic for topic in topics if not counts.get(topic)]:
        raise UnknownTopicOrPartitionError(f"{missing[0]}. Run `cospeech-server topics`.")
    return counts
