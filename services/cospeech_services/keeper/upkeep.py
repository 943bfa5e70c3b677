"""Keeping jobs moving: admission, and sending again whatever a dead replica or Kafka has lost."""

import time
from datetime import timedelta

from sqlalchemy import Connection, false, func, or_, select, update

from cospeech_services.database.tables import jobs, tasks
from cospeech_services.keeper.watch import Watch
from cospeech_services.logs import log
from cospeech_services.servers import Servers
from cospeech_services.work import lifecycle


class Upkeep:
    def __init__(self, servers: Servers, watch: Watch) -> None:
        self._database, self._settings, self._watch = servers.database, servers.settings, watch
        self._back_s = time.monotonic()

    def run(self) -> None:
        try:
            with self._database.begin() as connection:
                # No lease could be renewed while the database was away.
                if time.monotonic() - self._back_s > self._settings.lease_s / 2:
                    self._resend(connection)
                waiting = select(jobs.c.token_id).distinct().filter_by(state="queued")
                token_ids = connection.scalars(waiting).all()
            for token_id in token_ids:
                with self._database.begin() as connection:
                    lifecycle.admit(connection, token_id, self._settings.max_running)
        except Exception:
            self._back_s = time.monotonic()
            raise

    def _resend(self, connection: Connection) -> None:
        lapsed = (tasks.c.status == "running") & (tasks.c.due_at < func.now())
        # An offset is committed only after its task is claimed. So if a topic was read to its end
        # and a task from well before then is still unclaimed, Kafka has lost the message.
        margin = timedelta(seconds=self._settings.lease_s)
        missed = or_(
            false(),
            *(
                (tasks.c.stage == stage) & (tasks.c.due_at < idle_at - margin)
                for stage, idle_at in self._watch.idle_at.items()
            ),
        )
        lost = select(tasks.c.id).where(lapsed | ((tasks.c.status == "sent") & missed))
        again = update(tasks).where(tasks.c.id.in_(lost.with_for_update(skip_locked=True)))
        again = again.values(status="ready", due_at=func.now())
        for job, stage in connection.execute(again.returning(tasks.c.job_id, tasks.c.stage)):
            log.warning("sending a task again", extra={"job": job, "stage": stage})
