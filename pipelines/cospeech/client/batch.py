"""Many dubs: each is submitted once, and fetched as soon as it ends."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING

from cospeech import receipts, wire
from cospeech.client import display
from cospeech.client.connection import ServerError
from cospeech.client.deadline import WaitError, pause
from cospeech.client.upload import Form
from cospeech.client.watch import Watch
from cospeech.errors import CospeechError
from cospeech.orders import Order
from cospeech.outputs import Outputs, staged

if TYPE_CHECKING:
    from cospeech.client.api import Client

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    order: Order
    job: wire.Job | None = None  # None if it was never submitted
    found: bool = False  # whether the job is an earlier run's
    outputs: Outputs | None = None
    error: str | None = None


class Batch:
    def __init__(
        self, client: Client, wait: bool, salt: str, tell: Callable[[Outcome], None]
    ) -> None:
        self.client, self.wait, self.salt, self.tell = client, wait, salt, tell
        self.watch = Watch(client)
        self.outcomes: list[Outcome] = []
        self.awaited: dict[str, list[Outcome]] = defaultdict(list)  # twins share a job
        self.room = math.inf  # in the token's queue; not counted until it has once been full
        self.many = False
        self.show: Callable[[], None] = lambda: None

    def run(self, orders: Sequence[Order]) -> list[Outcome]:
        """The outcomes, in the orders' order."""
        self.many = len(orders) > 1
        with display.status() as show:
            self.show = lambda: show(self._summary(len(orders)))
            for order in orders:
                self.show()
                with self._alone(Outcome(order)):
                    self._start(order)
                if self.awaited and time.monotonic() >= self.watch.next_s:
                    self._collect()
            while self.awaited:
                self._collect(f"{len(self.awaited):,} job{'s' * (len(self.awaited) != 1)}")
        places = {id(order): place for place, order in enumerate(orders)}
        return sorted(self.outcomes, key=lambda outcome: places[id(outcome.order)])

    def _start(self, order: Order) -> None:
        if order.fault:
            raise CospeechError(order.fault)
        form = Form.of_dub(order.video, order.options)
        if self.wait:
            _check_output(order)
        key = form.key(self.salt)
        job = earlier = next(self.client.jobs(key=key), None)
        if job is None:
            options = vars(order.options)
            job = self._queue(lambda: self.client.submit(order.video, **options, key=key))
        elif job.state in ("failed", "cancelled"):
            name = job.id
            job = self._queue(lambda: self.client.retry(name))
        outcome = Outcome(order, job, found=job is earlier)
        if self.wait and job.state in wire.ACTIVE:
            self.awaited[job.id].append(outcome)
            self.watch.add(job)
        elif self.wait:
            self._finish(outcome, job)
        else:
            self._record(outcome)

    def _queue(self, send: Callable[[], wire.Job]) -> wire.Job:
        """The room is counted, because a refused upload has been sent in vain."""
        for refusals in count():
            while self.room <= 0:
                self._collect("room in the queue", whole_queue=True)
                self.room = self.client.quota.max_queued - self.watch.active
            try:
                job = send()
                break
            except ServerError as error:
                if error.status != 429:
                    raise
                self.room = 0
                if refusals:
                    pause(error.retry_after_s, "room in the queue")
        self.room -= 1
        self.watch.moved()
        return job

    def _collect(self, awaited: str | None = None, whole_queue: bool = False) -> None:
        if awaited:
            self.show()
            pause(max(0, self.watch.next_s - time.monotonic()), awaited)
        for name, end in self.watch.look(whole_queue):
            for outcome in self.awaited.pop(name):
                if isinstance(end, wire.Job):
                    self._finish(outcome, end)
                else:
                    self._record(replace(outcome, error=str(end)))

    def _finish(self, outcome: Outcome, job: wire.Job) -> None:
        outcome, order = replace(outcome, job=job), outcome.order
        with self._alone(outcome):
            if job.state != "succeeded":
                raise CospeechError(job.error or f"its job was {job.state}.")
            self._record(replace(outcome, outputs=self._fetch(order, job)))

    def _fetch(self, order: Order, job: wire.Job) -> Outputs:
        """A batch that is run again spares the dubs that were edited since it fetched them."""
        outputs, options = Outputs.of(order.output), order.options
        receipt = receipts.read_receipt(outputs) if self.many else None
        if receipt and receipt.asked.get("job") == job.id and receipts.is_edited(outputs, receipt):
            log.warning("warning: %s was edited, so it is not fetched again.", order.output)
            return outputs
        self.client.fetch(
            job,
            order.output,
            video=order.video,
            background=options.background,
            inputs=options.files,
        )
        if self.many:
            receipts.write_receipt(outputs, receipts.asked_of(options) | {"job": job.id})
        return outputs

    @contextmanager
    def _alone(self, outcome: Outcome) -> Iterator[None]:
        """An error fails this one order, unless every other would meet it too."""
        try:
            yield
        except CospeechError as error:
            if isinstance(error, WaitError) or (isinstance(error, ServerError) and error.general):
                raise
            self._record(replace(outcome, error=str(error)))

    def _record(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        self.tell(outcome)

    def _summary(self, total: int) -> str:
        text = f"{len(self.outcomes):,} of {total:,} {'ended' if self.wait else 'submitted'}"
        if total == 1 and self.awaited:
            (job,) = self.watch.jobs.values()
            text = f"{job.name}: {display.stage(job)}"
        elif self.awaited:
            text += f", {len(self.awaited):,} on the server, {len(self.watch.running)} running"
        return text + ("; the queue is full" if self.room <= 0 else "")


def _check_output(order: Order) -> None:
    """Refuse an output that cannot be written before the upload, not hours after it."""

    class Passed(Exception):
        """Leaves the block without publishing anything."""

    with suppress(Passed), staged(order.output, [order.video, *order.options.files]):
        raise Passed
