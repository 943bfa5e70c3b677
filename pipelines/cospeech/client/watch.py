"""Following many jobs in a few requests."""

import time
from typing import TYPE_CHECKING

from cospeech import wire
from cospeech.client.connection import ServerError
from cospeech.client.deadline import WaitError

if TYPE_CHECKING:
    from cospeech.client.api import Client

POLL_S = 0.5
MAX_POLL_S = 30
REST = 9  # times as long as a look took, so that polling takes a tenth of one connection
FEW = 4  # jobs, which cost less one by one than a page of the queue does
STALL_S = 3600


class Watch:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.jobs: dict[str, wire.Job] = {}  # those followed, as last seen
        self.active = 0  # of the token's, as far as the last look went
        self.next_s = time.monotonic() + POLL_S
        self.running: dict[str, wire.Job] = {}
        self._moved_s = time.monotonic()

    def add(self, job: wire.Job) -> None:
        self.jobs[job.id] = job

    def moved(self) -> None:
        self._moved_s = time.monotonic()

    def look(self, whole_queue: bool = False) -> list[tuple[str, wire.Job | ServerError]]:
        """The jobs that have ended or vanished since the last look."""
        start_s = time.monotonic()
        listed = whole_queue or len(self.jobs) > FEW
        queued = {job.id: job for job in self.client.jobs("queued")} if listed else {}
        running = {job.id: job for job in self.client.jobs("running")}
        active = queued | running
        ended: list[tuple[str, wire.Job | ServerError]] = []
        for name in list(self.jobs):
            job = active.get(name) or self._ask(name)
            if isinstance(job, wire.Job) and job.state in wire.ACTIVE:
                self.jobs[name] = job
            else:
                ended.append((name, job))
                del self.jobs[name]
        now_s = time.monotonic()
        if ended or running != self.running:
            self.moved()
        elif now_s - self._moved_s > STALL_S:
            raise WaitError(
                f"none of this token's jobs has moved for {STALL_S / 60:.0f} minutes. Check the "
                "cluster's workers. Nothing was cancelled."
            )
        self.active, self.running = len(active), running
        self.next_s = now_s + min(MAX_POLL_S, max(POLL_S, REST * (now_s - start_s)))
        return ended

    def _ask(self, name: str) -> wire.Job | ServerError:
        try:
            return self.client.job(name)
        except ServerError as error:
            if error.general:
                raise
            return error
