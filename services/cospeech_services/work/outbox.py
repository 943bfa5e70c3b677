"""Tasks from the database to Kafka. None is lost: it stays ready until Kafka has confirmed it."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, func, insert, select, update

from cospeech_services.database.tables import tasks
from cospeech_services.records import Message
from cospeech_services.servers import Servers

_BATCH = 500

_READY = (
    select(tasks.c.id, tasks.c.job_id, tasks.c.stage, tasks.c.lane)
    .where(tasks.c.status == "ready", tasks.c.due_at <= func.now())
    .order_by(tasks.c.id)
    .limit(_BATCH)
    .with_for_update(skip_locked=True)
)
_OWN = tasks.c.job_id == bindparam("job"), tasks.c.stage == bindparam("of")
_OUT = select(func.count()).where(*_OWN, tasks.c.status.in_(("ready", "sent", "running")))
_NEXT = (
    select(tasks.c.id)
    .where(*_OWN, tasks.c.status == "held")
    .order_by(tasks.c.piece)
    .limit(func.greatest(0, bindparam("window") - _OUT.correlate(None).scalar_subquery()))
)
_RELEASE = update(tasks).where(tasks.c.id.in_(_NEXT.correlate(None))).values(status="ready")


def enqueue(
    connection: Connection, job_id: str, round: int, lane: str, work: Mapping[str, range]
) -> None:
    """Chunks and lines are held until ``release`` lets them go."""
    job = {"job_id": job_id, "round": round, "lane": lane}
    rows = [
        job | {"stage": stage, "piece": piece, "status": "held" if windowed(stage) else "ready"}
        for stage, pieces in work.items()
        for piece in pieces
    ]
    if rows:
        connection.execute(insert(tasks), rows)


def windowed(stage: str) -> bool:
    return stage in ("pose", "style", "speak")


def release(connection: Connection, job_id: str, stage: str, window: int) -> None:
    """A job has only a few pieces in a topic at once, so that other jobs' come between them."""
    if windowed(stage):
        connection.execute(_RELEASE, {"job": job_id, "of": stage, "window": window})


def publish(servers: Servers) -> int:
    with servers.database.begin() as connection:
        if ready := connection.execute(_READY).all():
            servers.broker.send(
                (
                    servers.broker.topic(task.stage, task.lane),
                    Message(job=task.job_id, task=task.id).model_dump_json().encode(),
                )
                for task in ready
            )
            sent = update(tasks).where(tasks.c.id.in_([task.id for task in ready]))
            connection.execute(sent.values(status="sent", due_at=func.clock_timestamp()))
    return len(ready)
