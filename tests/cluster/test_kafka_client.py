"""The Kafka client's own faults, provoked on the real broker in topics of this test's own."""

import os
import signal
import time
import uuid
from threading import Event
from types import SimpleNamespace

import pytest
from kafka.errors import KafkaTimeoutError
from watching import settings_of, until

from cospeech_services.scaling import LagPolicy
from cospeech_services.servers import Servers, broker
from cospeech_services.work import watchdog
from cospeech_services.work.consumer import Consumer


@pytest.fixture(scope="module")
def own(stack):
    changes = {"kafka_prefix": f"t{uuid.uuid4().hex}", "kafka_partitions": 1}
    servers = Servers(settings_of(stack).model_copy(update=changes))
    servers.broker.create_topics()
    yield servers
    servers.database.dispose()


def test_a_consumer_that_stops_fetching_reconnects(own, monkeypatch):
    made, connect = [], own.broker.consumer
    monkeypatch.setattr(watchdog, "EVERY_S", 0.5)
    monkeypatch.setattr(own.broker, "consumer", lambda s: made.append(connect(s)) or made[-1])
    consumer = Consumer(own, "tokenize", 1, False, Event())
    try:
        parts = until(lambda: made and made[-1].assignment())
        time.sleep(5)
        assert len(made) == 1  # idle is not stalled
        made[0]._subscription.mark_pending_revocation(parts)  # as a rebalance that never ends
        own.broker.send([(own.broker.topic("tokenize"), b"waiting")])
        until(lambda: own.broker.lag(["tokenize"]) == {"tokenize": 0})
        assert len(made) == 2 and consumer.healthy
    finally:
        consumer.drain()


def test_a_reading_that_hangs_is_given_up(stack, own, monkeypatch):
    own.broker.members()
    with monkeypatch.context() as patch:
        patch.setattr(broker, "OVERDUE_S", 0.5)
        os.kill(pid := stack.pid("kafka"), signal.SIGSTOP)
        try:
            with pytest.raises(KafkaTimeoutError, match="no answer"):
                own.broker.lag(["pose"])
        finally:
            os.kill(pid, signal.SIGCONT)
    assert own.broker.lag(["pose"]) == {"pose": 0}


def test_scaling_outlives_a_client_that_has_broken(stack, own, monkeypatch):
    for name, value in stack.environment().items():
        if name.startswith("COSPEECH_"):
            monkeypatch.setenv(name, value)
    monkeypatch.setenv("COSPEECH_KAFKA_PREFIX", own.settings.kafka_prefix)
    policy, serve = LagPolicy("speak", 2), SimpleNamespace(target_num_replicas=1)
    until(lambda: policy(serve)[0] == 0)
    policy._broker._admin.result()._net.close()  # it then raises errors that are not Kafka's
    own.broker.send([(own.broker.topic("speak"), b"waiting")] * 6)
    until(lambda: policy(serve)[0] == 3)
