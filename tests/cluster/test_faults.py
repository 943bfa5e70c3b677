"""Faults in the middle of a batch. Good jobs finish once, and bad ones fail alone."""

import json
import os
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from kafka import KafkaConsumer, TopicPartition
from watching import Trap, ended, metrics, redis_of, sql, until

from cospeech.plan import Plan
from cospeech_services.records import Message
from cospeech_services.stages import STAGES
from stack.paths import SCRIPTS


@pytest.fixture
def good_batch(stack, servers, client, talk, local, tmp_path):
    """Gives a batch's jobs. After the block, each must finish, with every piece counted once."""

    @contextmanager
    def running():
        before = metrics(stack)
        jobs = [client.submit(*talk.anew()) for _ in range(2)]
        yield jobs
        jobs = ended(client, jobs)
        assert [job.error or job.state for job in jobs] == ["succeeded"] * len(jobs)
        pieces = Counter()
        for job in jobs:
            plan = client.fetch(job, tmp_path / "out.mp4").plan
            assert Plan.model_validate_json(plan.read_text()).lines == local.plan.lines
            assert all(one.done == one.total for one in job.stages.values())
            pieces.update({name: one.total for name, one in job.stages.items()})
        wanted = {("tasks_total", "done", name): pieces[name] for name in STAGES}
        wanted["jobs_finished_total", "succeeded"] = len(jobs)
        after = metrics(stack)
        assert {key: after[key] - before[key] for key in wanted} == wanted
        assert not sql(servers, "SELECT * FROM tasks")

    until(lambda: not sql(servers, "SELECT * FROM tasks"))
    return running


@pytest.fixture
def held_in(servers, good_batch):
    """The block runs while a piece of a good batch is held in a stage, until it calls `go`."""

    @contextmanager
    def holding(stage):
        with Trap(servers, stage) as trap, good_batch() as jobs:
            trap.wait()
            yield jobs, trap.open
            trap.open()

    return holding


def reader(servers, topics):
    """Of the messages that are sent from now on."""
    kafka = KafkaConsumer(**servers.broker.access)
    parts = [TopicPartition(one, i) for one in topics for i in kafka.partitions_for_topic(one)]
    kafka.assign(parts)
    for part, end in kafka.end_offsets(parts).items():
        kafka.seek(part, end)
    return closing(kafka)


def read(kafka):
    return [message for messages in kafka.poll(100).values() for message in messages]


@pytest.mark.parametrize("stage", ["pose", "tokenize", "score", "style", "speak"])
def test_a_replica_is_killed(stack, held_in, stage):
    with held_in(stage):
        for pid in (killed := stack.replicas(stage)):
            os.kill(pid, signal.SIGKILL)
    assert killed and not set(killed).intersection(stack.replicas(stage))


@pytest.mark.parametrize("stage", ["ingest", "assemble"])
def test_a_consumer_is_killed(stack, held_in, stage):
    with held_in(stage):
        stack.kill("consume")


def complaints(stack):
    return sum(stack.log(one).count("waiting for a server") for one in ("ray", "consume"))


@pytest.mark.parametrize("name", ["minio", "postgresql", "redis"])
def test_a_store_crashes_and_the_work_waits_for_it(stack, held_in, name):
    with held_in("score") as (_, go):
        before = complaints(stack)
        stack.kill(name)
        stack.stop(name)
        go()
        until(lambda: complaints(stack) > before)
        stack.start(name)


def test_redis_is_full_and_the_work_waits_for_room(stack, good_batch):
    with redis_of(stack) as store, good_batch():
        before = complaints(stack)
        store.config_set("maxmemory", 1)
        try:
            until(lambda: complaints(stack) > before)
        finally:
            store.config_set("maxmemory", 0)


def test_a_stage_that_was_promised_a_gpu_does_not_start_without_one(stack):
    env = os.environ | stack.environment() | {"CUDA_VISIBLE_DEVICES": ""}
    command = [SCRIPTS / "cospeech-server", "consume", "speak", "--gpu"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1 and "speak was given a GPU, but PyTorch finds none" in done.stderr


def test_kafka_crashes_and_loses_a_message(stack, servers, client, talk, held_in):
    with held_in("pose") as (jobs, go):
        stack.kill("kafka")
        stack.stop("kafka")
        go()
        jobs += [client.submit(*talk.anew()) for _ in range(2)]
        # As if Kafka had confirmed this job's first message, and had not kept it.
        sql(servers, "UPDATE tasks SET status = 'sent' WHERE job_id = :id", id=jobs[-1].id)
        stack.start("kafka")
    assert f'"job": "{jobs[-1].id}"' in stack.log("keeper")


def test_the_api_and_the_keeper_crash(stack, client, talk, held_in):
    with held_in("speak") as (jobs, go), ThreadPoolExecutor() as meanwhile:
        for name in ("api", "keeper"):
            stack.kill(name)
        go()
        late = meanwhile.submit(client.submit, *talk.anew())
        stack.wait("api", "keeper")
        jobs.append(late.result())


def test_every_message_is_delivered_twice(stack, servers, client, good_batch):
    broker, repeated = servers.broker, set()

    def duplicates():
        found = metrics(stack)
        return sum(found["tasks_total", "duplicate", stage] for stage in STAGES)

    def repeat():
        for message in read(kafka):
            if message.value not in repeated:
                repeated.add(message.value)
                broker.send([(message.topic, message.value)])
        return len(repeated) == 2 * 9

    before = duplicates()
    topics = [topic for stage in STAGES for topic in broker.topics(stage)]
    with reader(servers, topics) as kafka, good_batch():
        until(repeat)
    until(lambda: duplicates() >= before + len(repeated))


def test_bad_files_and_messages_fail_alone(servers, client, talk, good_batch, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(talk.video.read_bytes()[:3000])
    (tmp_path / "blank.srt").write_text("\n")
    unknown = Message(job="0" * 32, task=1).model_dump_json().encode()
    malformed = [b"\xff\x00", b"", b'{"job": "x", "task": -1}']
    with reader(servers, [servers.broker.dead]) as kafka:
        with good_batch():
            bad = [client.submit(tmp_path / "cut.mp4", talk.script)]
            bad.append(client.submit(talk.video, tmp_path / "blank.srt"))
            for stage in ("ingest", "pose", "speak"):
                topic = servers.broker.topic(stage)
                servers.broker.send((topic, message) for message in (*malformed, unknown))
            cut, blank = ended(client, bad)
        letters = []
        until(lambda: letters.extend(read(kafka)) or len(letters) >= 9)
    assert cut.state == blank.state == "failed"
    assert cut.error.startswith("cut.mp4 ") and "blank.srt" in blank.error
    assert "/" not in cut.error + blank.error
    letters = [json.loads(one.value) for one in letters]
    assert Counter(one["stage"] for one in letters) == {"ingest": 3, "pose": 3, "speak": 3}
    assert all(one["cause"].startswith("malformed message") for one in letters)


def test_a_piece_that_keeps_failing_is_buried_and_its_job_can_be_retried(servers, client, talk):
    with reader(servers, [servers.broker.dead]) as kafka:
        with Trap(servers, "score", early=True):
            job = client.submit(*talk)
            line = f"jobs/{job.id}/0/lines/0.json"
            until(lambda: servers.bucket.has(line))
            servers.bucket.put(line, b"damaged")
        [job] = ended(client, [job])
        [letter] = until(lambda: read(kafka))
    assert job.state == "failed" and job.error.startswith("style failed 4 times")
    assert job.id in json.loads(letter.value)["message"]
    assert ended(client, [client.retry(job)])[0].state == "succeeded"
