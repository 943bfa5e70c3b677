"""Which jobs use which features. A video's lock orders a new use against a removal."""

from collections.abc import Iterable

from sqlalchemy import Connection, Row, func, select, update

from cospeech_services.database.tables import jobs


def use(
    connection: Connection, job_id: str, video: str, duration_s: float, extractors: Iterable[str]
) -> None:
    """Commit this before looking for the features."""
    _lock(connection, video)
    added = jobs.c.features.concat(dict.fromkeys(extractors, duration_s))
    connection.execute(update(jobs).filter_by(id=job_id).values(video=video, features=added))


def used_alone(connection: Connection, job: Row) -> dict[str, float]:
    """The features that no other job uses. Remove them before the transaction ends."""
    if not job.video:
        return {}
    _lock(connection, job.video)
    others = select(func.jsonb_object_keys(jobs.c.features)).distinct()
    shared = set(connection.scalars(others.where(jobs.c.video == job.video, jobs.c.id != job.id)))
    return {name: duration_s for name, duration_s in job.features.items() if name not in shared}


def _lock(connection: Connection, video: str) -> None:
    connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(video))))
