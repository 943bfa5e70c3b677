"""One Kafka process that is both broker and controller, with a password on each listener."""

import base64
import struct
import uuid

from stack.paths import JARS, JDK
from stack.place import Place
from stack.program import Program, line, replies

USER = "cospeech"

_JAVA = (
    JDK / "bin/java",
    "-Xmx512m",
    "-XX:+UseSerialGC",  # the others keep threads busy while nothing happens
    "-XX:TieredStopAtLevel=1",  # the messages are few, so optimising costs more than it saves
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dlog4j2.level=WARN",
    "-Dlog4j2.disableJmx=true",
    "-cp",
    JARS / "*",
)

# ApiVersions, the one request that needs no password, and the start of its answer.
_QUESTION = struct.pack(">ihhih", 10, 18, 0, 1, -1)
_ANSWER = struct.pack(">ih", 1, 0)


def kafka(place: Place) -> Program:
    password = place.secret("kafka")
    login = (
        "org.apache.kafka.common.security.plain.PlainLoginModule required "
        f'username="{USER}" password="{password}" user_{USER}="{password}";'
    )
    broker, controller = place.address("kafka"), place.address("kafka-controller")
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "log.dirs": "data/kafka",
        "listeners": f"BROKER://{broker},CONTROLLER://{controller}",
        "listener.security.protocol.map": "BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
        "inter.broker.listener.name": "BROKER",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{controller}",
        "sasl.enabled.mechanisms": "PLAIN",
        "sasl.mechanism.inter.broker.protocol": "PLAIN",
        "sasl.mechanism.controller.protocol": "PLAIN",
        "listener.name.broker.plain.sasl.jaas.config": login,
        "listener.name.controller.plain.sasl.jaas.config": login,
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "share.coordinator.state.topic.replication.factor": 1,
        "share.coordinator.state.topic.min.isr": 1,
        "group.initial.rebalance.delay.ms": 0,
        "num.network.threads": 1,
        "num.io.threads": 2,
        "log.cleaner.dedupe.buffer.size": 2**23,
        "metadata.max.idle.interval.ms": 0,  # else it writes to disk twice a second for ever
    }
    file = place.write(
        "config/kafka.properties", "".join(f"{key}={value}\n" for key, value in properties.items())
    )
    cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    formatting = (
        *_JAVA,
        "kafka.tools.StorageTool",
        "format",
        f"--cluster-id={cluster}",
        "-c",
        file,
    )
    return Program(
        "kafka",
        (*_JAVA, "kafka.Kafka", file),
        ready=replies(place.port("kafka"), _QUESTION, _ANSWER),
        before=f"[ -f data/kafka/meta.properties ] || {line(formatting)}",
    )
