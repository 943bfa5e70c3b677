"""Removing what is no longer wanted: a finished job's scraps, and all of a deleted or old one."""

from datetime import timedelta

from sqlalchemy import Connection, Row, delete, exists, func, select, update

from cospeech.features import Key
from cospeech_services.database import sharing
from cospeech_services.database.tables import files, jobs, tasks
from cospeech_services.logs import log
from cospeech_services.records import job_prefix
from cospeech_services.servers import Servers
from cospeech_services.work import lifecycle

_BATCH = 50
_ABANDONED = timedelta(days=1)  # an upload whose API was killed


def tidy(servers: Servers) -> bool:
    """Whether there may be more to do."""
    with servers.database.begin() as connection:
        _expire(connection, timedelta(days=servers.settings.keep_days))
        # A task that is still running could write an object after the others have gone.
        quiet = ~exists().where(tasks.c.job_id == jobs.c.id)
        untidy = select(jobs).where(jobs.c.untidy, quiet).order_by(jobs.c.seq).limit(_BATCH)
        found = connection.execute(untidy).all()
    for job in found:
        with servers.database.begin() as connection:
            (_purge if job.state == "deleted" else _sweep)(servers, connection, job)
    return len(found) == _BATCH


def _expire(connection: Connection, keep: timedelta) -> None:
    old = jobs.c.finished_at < func.now() - keep
    abandoned = (jobs.c.state == "uploading") & (jobs.c.created_at < func.now() - _ABANDONED)
    expired = select(jobs.c.id).where(old | abandoned).limit(_BATCH)
    for job_id in connection.scalars(expired.with_for_update(skip_locked=True)).all():
        lifecycle.discard(connection, job_id)


def _sweep(servers: Servers, connection: Connection, job: Row) -> None:
    outputs = set(connection.scalars(select(files.c.key).filter_by(job_id=job.id)))
    servers.bucket.remove(job_prefix(job.id), keep=outputs)
    connection.execute(update(jobs).filter_by(id=job.id, state=job.state).values(untidy=False))


def _purge(servers: Servers, connection: Connection, job: Row) -> None:
    servers.bucket.remove(job_prefix(job.id))
    for extractor, duration_s in sharing.used_alone(connection, job).items():
        servers.features.drop(Key(job.video, extractor), duration_s)
    connection.execute(delete(jobs).filter_by(id=job.id))
    log.info("job removed", extra={"job": job.id})
