"""Looking at jobs, and cancelling, retrying and deleting them."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import Connection, Row, func, select

from cospeech.wire import ACTIVE, Job, Page, Progress, State
from cospeech_services.api.access import (
    PRINTABLE,
    VISIBLE,
    CallerIs,
    JobId,
    ServersAre,
    own_job,
    refusal,
)
from cospeech_services.api.voices import claim
from cospeech_services.database import tokens
from cospeech_services.database.tables import jobs
from cospeech_services.database.tokens import Caller
from cospeech_services.database.voices import SAVE
from cospeech_services.settings import Settings
from cospeech_services.stages import STAGES
from cospeech_services.work import lifecycle

router = APIRouter(prefix="/jobs", tags=["jobs"])

_SHOWN = [column for column in jobs.c if column.name not in ("inputs", "features")]


@router.get("")
def list_jobs(
    servers: ServersAre,
    caller: CallerIs,
    state: State | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    cursor: Annotated[int | None, Query(ge=0, lt=2**63, description="A page's `next`.")] = None,
    key: Annotated[str | None, Query(pattern=PRINTABLE, description="An idempotency key.")] = None,
) -> Page:
    query = select(*_SHOWN).where(jobs.c.token_id == caller.id)
    query = query.where(jobs.c.state == state if state else VISIBLE)
    if cursor is not None:
        query = query.where(jobs.c.seq < cursor)
    if key is not None:
        query = query.where(jobs.c.key == key)
    with servers.database.connect() as connection:
        rows = connection.execute(query.order_by(jobs.c.seq.desc()).limit(limit + 1)).all()
    shown = tuple(describe(row, servers.settings) for row in rows[:limit])
    return Page(jobs=shown, next=str(rows[limit - 1].seq) if len(rows) > limit else None)


@router.get("/{job_id}")
def show(servers: ServersAre, caller: CallerIs, job_id: JobId) -> Job:
    with servers.database.connect() as connection:
        return describe(own_job(connection, caller, job_id), servers.settings)


@router.post("/{job_id}/cancel")
def cancel(servers: ServersAre, caller: CallerIs, job_id: JobId) -> Job:
    with servers.database.begin() as connection:
        job = own_job(connection, caller, job_id, lock=True)
        if job.state in ACTIVE:
            lifecycle.end(connection, job, "cancelled").save(connection)
        elif job.state != "cancelled":
            raise refusal(409, f"the job has {job.state}, so there is nothing to cancel.")
        return describe(own_job(connection, caller, job_id), servers.settings)


@router.post("/{job_id}/retry")
def retry(servers: ServersAre, caller: CallerIs, job_id: JobId) -> Job:
    """Runs a failed or cancelled job again from its start."""
    with servers.database.begin() as connection:
        tokens.lock(connection, caller.id)
        job = own_job(connection, caller, job_id, lock=True)
        if job.state not in ("failed", "cancelled"):
            raise refusal(
                409, f"the job's state is {job.state}. Only failed or cancelled jobs are retried."
            )
        check_room(connection, caller, job.options)
        lifecycle.queue(connection, job)
        return describe(own_job(connection, caller, job_id), servers.settings)


@router.delete("/{job_id}", status_code=204)
def delete(servers: ServersAre, caller: CallerIs, job_id: JobId) -> None:
    """Ends the job. Its media, and the features that only it used, go within seconds."""
    with servers.database.begin() as connection:
        lifecycle.discard(connection, own_job(connection, caller, job_id, lock=True).id)


def check_room(connection: Connection, caller: Caller, options: dict[str, str]) -> None:
    """For one more job with these options."""
    if name := options.get(SAVE):
        claim(connection, caller, name)
    active = select(func.count()).where(jobs.c.token_id == caller.id, jobs.c.state.in_(ACTIVE))
    if connection.execute(active).scalar_one() >= (most := caller.quota.max_queued):
        raise refusal(429, f"this token's queue is full, at {most} jobs. Wait for one to end.")


def describe(job: Row, settings: Settings) -> Job:
    progress, ended_at = job.progress, job.finished_at
    return Job(
        id=job.id,
        kind=job.kind,
        name=job.name,
        state=job.state,
        error=job.error,
        options=job.options,
        stages={
            stage: Progress(done=progress[stage][0], total=progress[stage][1])
            for stage in STAGES
            if stage in progress
        },
        models=job.facts.get("models", {}),
        duration_s=job.facts.get("media", {}).get("duration_s"),
        created_at=job.created_at,
        finished_at=ended_at,
        expires_at=ended_at and ended_at + timedelta(days=settings.keep_days),
        contest=job.facts.get("contest"),
    )
