"""Giving a stack work, and seeing what becomes of it."""

import time
import uuid
from pathlib import Path
from typing import NamedTuple

import redis
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

import cospeech
from cospeech_services.settings import Settings
from stack.program import DIRECT

PATIENCE_S = 300  # only a hang takes this long


class Talk(NamedTuple):
    video: Path
    script: Path

    def anew(self):
        return Talk(unseen(self.video, self.video.parent), self.script)


def unseen(video, folder):
    """The same frames in a file that no job has seen: it ends in an MP4 box of padding."""
    mark = uuid.uuid4()
    copy = folder / f"{mark.hex}{video.suffix}"
    copy.write_bytes(video.read_bytes() + b"\0\0\0\x18free" + mark.bytes)
    return copy


def settings_of(stack):
    named = {k.removeprefix("COSPEECH_").lower(): v for k, v in stack.environment().items()}
    return Settings(**{name: named[name] for name in named.keys() & Settings.model_fields})


def client_of(stack, token=None):
    return cospeech.Client(stack.url("api"), token or stack.secret("admin"))


def redis_of(stack):
    return redis.from_url(stack.environment()["COSPEECH_REDIS_URL"], password=stack.secret("redis"))


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def ended(client, jobs):
    return [client.wait(job, PATIENCE_S) for job in jobs]


def metrics(stack):
    """Each series by its name and its labels' values, in the order of the labels' names."""
    with DIRECT.open(f"{stack.url('keeper')}/metrics") as reply:
        families = text_string_to_metric_families(reply.read().decode())
    return {
        (one.name.removeprefix("cospeech_"), *dict(sorted(one.labels.items())).values()): one.value
        for family in families
        for one in family.samples
    }


def sql(servers, statement, **values):
    with servers.database.begin() as connection:
        result = connection.execute(text(statement), values)
        return result.all() if result.returns_rows else None


_TRAP = """
CREATE OR REPLACE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(7, hashtext(TG_OP || OLD.stage || OLD.lane) & 65535);
    RETURN coalesce(NEW, OLD);
END $$;
CREATE OR REPLACE TRIGGER trap BEFORE DELETE OR UPDATE OF attempts ON tasks
FOR EACH ROW EXECUTE FUNCTION trap()
"""


class Trap:
    """Holds a stage at the worst moment: it has stored its output, and has not yet said so.

    That locks its job. With ``early`` it is held before it begins, which locks nothing else.
    """

    def __init__(self, servers, stage, lane="short", early=False):
        sql(servers, _TRAP)
        self._servers, self._connection = servers, servers.database.connect()
        lock = text("SELECT pg_advisory_lock(7, hashtext(:place) & 65535)")
        self._connection.execute(lock, {"place": ("UPDATE" if early else "DELETE") + stage + lane})
        self._connection.commit()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.open()

    def wait(self):
        held = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND classid = 7 AND NOT granted"
        until(lambda: sql(self._servers, held))

    def open(self):
        if not self._connection.closed:
            self._connection.invalidate()  # asks nothing of a server that may be gone
            self._connection.close()
