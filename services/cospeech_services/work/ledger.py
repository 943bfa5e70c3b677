"""Taking a task, holding it and settling it. However often it is delivered, it is settled once."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Connection, Row, delete, func, insert, or_, select, tuple_, update

from cospeech.wire import ACTIVE
from cospeech_services.database import voices
from cospeech_services.database.counters import Counts
from cospeech_services.database.tables import files, jobs, tasks
from cospeech_services.records import Facts, Input, Message, Result, Task
from cospeech_services.settings import Settings
from cospeech_services.work import flow, lifecycle, outbox


def claim(connection: Connection, stage: str, message: Message, lease_s: float) -> Task | None:
    """None if the task is done, withdrawn, or in other hands.

    The attempt is counted now, so that one that kills its process counts too.
    """
    free = or_(
        tasks.c.status == "sent",
        tasks.c.status == "ready",
        (tasks.c.status == "running") & (tasks.c.due_at < func.now()),
    )
    taken = connection.execute(
        update(tasks)
        .where(tasks.c.id == message.task, tasks.c.job_id == message.job, free)
        .where(tasks.c.stage == stage)
        .values(status="running", attempts=tasks.c.attempts + 1, due_at=_in(lease_s))
        .returning(tasks)
    ).first()
    if not taken:
        return None
    job = connection.execute(select(jobs).filter_by(id=taken.job_id)).one()
    if not _wanted(job, taken.round):
        connection.execute(delete(tasks).filter_by(id=taken.id))
        return None
    inputs = {role: Input(**one) for role, one in job.inputs.items()}
    place = taken.id, job.id, taken.round, stage, taken.piece, taken.attempts
    return Task(*place, job.options, inputs, Facts(**job.facts))


def renew(connection: Connection, held: Collection[Task], lease_s: float) -> None:
    mine = tuple_(tasks.c.id, tasks.c.attempts).in_([(task.id, task.attempts) for task in held])
    own = select(tasks.c.id).where(mine, tasks.c.status == "running")
    # A row that is locked is being settled.
    renewed = update(tasks).where(tasks.c.id.in_(own.with_for_update(skip_locked=True)))
    connection.execute(renewed.values(due_at=_in(lease_s)))


def finish(connection: Connection, task: Task, result: Result, settings: Settings) -> int | None:
    """Records the result, and the work that follows. Gives the token if it may start a job now."""
    if not (job := _settle(connection, task)):
        Counts().add("tasks", task.stage, "duplicate").save(connection)
        return None
    # Pose and the script are worked on side by side, so each adds to what the other found.
    models = job.facts.get("models", {}) | result.facts.get("models", {})
    facts = Facts(**job.facts | result.facts | {"models": models})
    step = flow.after(task.stage, task.piece, job.progress, facts)
    lane = job.lane or ("long" if facts.media["duration_s"] > settings.long_s else "short")
    stored = facts.model_dump(mode="json")
    lifecycle.change(connection, job.id, facts=stored, progress=step.progress, lane=lane)
    outbox.enqueue(connection, job.id, job.round, lane, step.work)
    for stage in {task.stage, *step.work}:
        outbox.release(connection, job.id, stage, settings.window)
    if outputs := [{"name": name} | one._asdict() for name, one in result.files.items()]:
        connection.execute(insert(files).values(job_id=job.id), outputs)
    if result.voice and (name := job.options.get(voices.SAVE)):
        voices.store(connection, job.token_id, name, result.voice)
    counts = lifecycle.end(connection, job, "succeeded") if step.finished else Counts()
    counts.add("tasks", task.stage, "done").save(connection, result.counts)
    return job.token_id if step.finished or not job.lane else None


def fail(connection: Connection, task: Task, cause: str, dead: bool) -> None:
    """Fails the task's job, and no other."""
    if job := _settle(connection, task):
        counts = lifecycle.end(connection, job, "failed", cause).add("tasks", task.stage, "failed")
        counts.add("dead_letters", task.stage, value=dead).save(connection)


def postpone(connection: Connection, task: Task) -> None:
    """The keeper sends it again after a pause, which doubles with each attempt."""
    own = update(tasks).filter_by(id=task.id, attempts=task.attempts)
    connection.execute(own.values(status="ready", due_at=_in(2 ** (task.attempts - 1))))
    Counts().add("tasks", task.stage, "retried").save(connection)


def _settle(connection: Connection, task: Task) -> Row | None:
    """The job, locked, if this is the first to settle the task and the job still wants it."""
    job = lifecycle.locked(connection, task.job_id)
    first = connection.execute(delete(tasks).filter_by(id=task.id)).rowcount
    return job if job and first and _wanted(job, task.round) else None


def _wanted(job: Row, round: int) -> bool:
    return job.state in ACTIVE and job.round == round


def _in(seconds: float) -> object:
    return func.now() + timedelta(seconds=seconds)
