"""A job's changes of state. Each but ``admit`` needs the job's row to be locked."""

from datetime import UTC, datetime

from sqlalchemy import Connection, Row, delete, func, select, update

from cospeech_services.database import tokens
from cospeech_services.database.counters import Counts
from cospeech_services.database.tables import jobs, tasks
from cospeech_services.logs import log
from cospeech_services.records import Input
from cospeech_services.work import flow, outbox

_LONG_BYTES = 500 * 10**6  # only its size tells how long a video's probe will take


def locked(connection: Connection, job_id: str) -> Row | None:
    row = select(jobs).filter_by(id=job_id).with_for_update(key_share=True)
    return connection.execute(row).first()


def change(connection: Connection, job_id: str, **values: object) -> None:
    connection.execute(update(jobs).filter_by(id=job_id).values(**values, moved_at=func.now()))


def queue(connection: Connection, job: Row) -> None:
    """A new job, or a retried one, which starts afresh with the models of the day."""
    step, round = flow.first(job.kind), job.round + (job.state != "uploading")
    change(
        connection,
        job.id,
        state="queued",
        round=round,
        lane="gate" if job.kind == "promotion" else None,
        progress=step.progress,
        facts={},
        error=None,
        finished_at=None,
    )
    size_bytes = sum(Input(**one).stored.size_bytes for one in job.inputs.values())
    lane = "long" if size_bytes > _LONG_BYTES else "short"
    outbox.enqueue(connection, job.id, round, lane, step.work)


def admit(connection: Connection, token_id: int, max_running: int) -> None:
    """Starts a token's oldest jobs as others end, so that no batch shuts out another token's."""
    tokens.lock(connection, token_id)
    own = jobs.c.token_id == token_id
    count = select(jobs.c.lane, func.count()).where(own, jobs.c.state == "running")
    running = dict(connection.execute(count.group_by(jobs.c.lane)).all())
    for lane, most in {"short": max_running, "long": max_running, "gate": 1}.items():
        if (room := most - running.get(lane, 0)) <= 0:
            continue
        waiting = select(jobs.c.id, jobs.c.kind, jobs.c.round).order_by(jobs.c.seq).limit(room)
        waiting = waiting.where(own, jobs.c.state == "queued", jobs.c.lane == lane)
        waiting = waiting.with_for_update(key_share=True, skip_locked=True)
        for job in connection.execute(waiting).all():
            change(connection, job.id, state="running")
            outbox.enqueue(connection, job.id, job.round, "short", flow.admitted(job.kind))


def end(connection: Connection, job: Row, state: str, error: str | None = None) -> Counts:
    now = datetime.now(UTC)
    # Only the outputs of a job that succeeded are of any more use.
    untidy = state == "succeeded"
    change(connection, job.id, state=state, error=error, finished_at=now, untidy=untidy)
    _withdraw(connection, job.id)
    log.info(f"job {state}", extra={"job": job.id, "cause": error})
    counts = Counts().add("jobs_finished", state)
    if state == "succeeded":
        counts.observe("job_seconds", seconds=(now - job.created_at).total_seconds())
    return counts


def discard(connection: Connection, job_id: str) -> None:
    """The keeper removes what the job stored, once no replica is writing any more of it."""
    change(connection, job_id, state="deleted", key=None, finished_at=None, untidy=True)
    _withdraw(connection, job_id)


def _withdraw(connection: Connection, job_id: str) -> None:
    connection.execute(delete(tasks).where(tasks.c.job_id == job_id, tasks.c.status != "running"))
