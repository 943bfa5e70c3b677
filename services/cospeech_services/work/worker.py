"""One message, from its claim to its settling."""

import importlib
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from pydantic import ValidationError

from cospeech.errors import CospeechError, ModelError, OutputError
from cospeech.memory import release_memory, share_one_heap
from cospeech_services.database.counters import Counts
from cospeech_services.logs import about, log
from cospeech_services.records import Message, Result, Task
from cospeech_services.scratch import scratch
from cospeech_services.servers import Servers
from cospeech_services.servers.outage import cause, is_outage, patiently
from cospeech_services.stages import WHOLE_VIDEO
from cospeech_services.work import ledger, lifecycle, outbox

_MACHINES_FAULT = (ModelError, OutputError)  # another replica may have the model, or the room


class Worker:
    """Its stage's module in ``handlers`` has ``handle``, and ``load`` for what to get ready."""

    def __init__(self, servers: Servers, stage: str, stop: Event) -> None:
        self._servers, self._stage, self._stop = servers, stage, stop
        self._settings = servers.settings
        self._held: dict[tuple[int, int], tuple[Task, float]] = {}  # with each one's deadline
        share_one_heap()
        self._handler = importlib.import_module(f"cospeech_services.handlers.{stage}")
        patiently(lambda: self._handler.load(servers), stop)
        Thread(target=self._keep_leases, daemon=True).start()

    @property
    def stuck(self) -> bool:
        """A thread cannot be stopped, so only a new process mends this."""
        return any(deadline_s < time.monotonic() for _, deadline_s in list(self._held.values()))

    def receive(self, content: bytes | None) -> None:
        """Returns once nothing more depends on the message."""
        try:
            message = Message.model_validate_json(content or b"")
        except ValidationError as error:
            self._bury(content or b"", f"malformed message: {error.errors()[0]['msg']}")
            self._transact(Counts().add("dead_letters", self._stage).save)
            return
        with about(job=message.job, stage=self._stage):
            task = self._transact(ledger.claim, self._stage, message, self._settings.lease_s)
            if not task:
                self._transact(Counts().add("tasks", self._stage, "duplicate").save)
                return
            with about(piece=task.piece, attempt=task.attempts):
                try:
                    self._attempt(task)
                finally:
                    self._held.pop((task.id, task.attempts), None)
                    release_memory()

    def _attempt(self, task: Task) -> None:
        if task.attempts > self._settings.max_attempts:
            return self._give_up(task, "its replica died or hung each time")
        try:
            result = patiently(lambda: self._run(task), self._stop)
        except Exception as error:
            if is_outage(error):
                raise  # told to stop while waiting: the lease will lapse
            return self._failed(task, error)
        token_id = self._transact(ledger.finish, task, result, self._settings)
        log.info("done")
        # The keeper would do both a moment later, and does if these fail.
        with suppress(Exception):
            if token_id:
                with self._servers.database.begin() as connection:
                    lifecycle.admit(connection, token_id, self._settings.max_running)
            outbox.publish(self._servers)

    def _run(self, task: Task) -> Result:
        started_s, cpu_s = time.monotonic(), time.process_time()
        self._held[task.id, task.attempts] = task, started_s + _allowed_s(task)
        with tempfile.TemporaryDirectory(dir=scratch()) as folder:
            try:
                result: Result = self._handler.handle(self._servers, task, Path(folder))
            except CospeechError as error:
                # Users know their files by name. Each is in a folder named for its role.
                text = str(error)
                for role in ("video/", "script/", "voice/", "background/", "glossary/", ""):
                    text = text.replace(f"{folder}/{role}", "")
                error.args = (text,)
                raise
        result.counts.observe("task_seconds", task.stage, seconds=time.monotonic() - started_s)
        cpu_s = (time.process_time() - cpu_s) / len(self._held)
        result.counts.add("task_cpu_seconds", task.stage, value=cpu_s)
        return result

    def _failed(self, task: Task, error: Exception) -> None:
        known = isinstance(error, CospeechError)
        if known and not isinstance(error, _MACHINES_FAULT):
            return self._transact(ledger.fail, task, _text(str(error)), False)
        log.error("attempt failed", exc_info=error)
        if task.attempts < self._settings.max_attempts:
            return self._transact(ledger.postpone, task)
        self._give_up(task, str(error) if known else cause(error))

    def _give_up(self, task: Task, why: str) -> None:
        why = _text(f"{task.stage} failed {self._settings.max_attempts} times: {why}")
        self._bury(Message(job=task.job_id, task=task.id).model_dump_json().encode(), why)
        self._transact(ledger.fail, task, why, True)

    def _bury(self, content: bytes, why: str) -> None:
        log.error("dead letter", extra={"stage": self._stage, "cause": why})
        patiently(lambda: self._servers.broker.bury(self._stage, content, why), self._stop)

    def _transact[Value](self, change: Callable[..., Value], *arguments: object) -> Value:
        def once() -> Value:
            with self._servers.database.begin() as connection:
                return change(connection, *arguments)

        return patiently(once, self._stop)

    def _keep_leases(self) -> None:
        lease_s = self._settings.lease_s
        while not self._stop.is_set() or self._held:
            time.sleep(lease_s / 4)
            now_s = time.monotonic()
            if held := [task for task, until_s in list(self._held.values()) if now_s < until_s]:
                try:
                    with self._servers.database.begin() as connection:
                        ledger.renew(connection, held, lease_s)
                except Exception as error:
                    log.warning("cannot renew leases", extra={"cause": cause(error)})


def _allowed_s(task: Task) -> float:
    """Far more than any healthy machine needs."""
    if task.stage == "gate":
        return 48 * 3600
    if task.stage not in WHOLE_VIDEO:
        return 1800
    size_bytes = sum(one.stored.size_bytes for one in task.inputs.values())
    return 1800 + size_bytes / 10**6 + 20 * task.facts.media.get("duration_s", 0)


def _text(cause: str) -> str:
    """One line that PostgreSQL can hold, whatever it quotes of a user's file."""
    return "".join(char if char.isprintable() else " " for char in cause[:2000])
