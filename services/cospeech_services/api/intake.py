"""From an upload to a queued job. A draft row comes first, so that no object is ever ownerless."""

import hashlib
import io
import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

import anyio
from fastapi import Header, Request, Response
from sqlalchemy import Connection, Row, insert, select
from sqlalchemy.exc import SQLAlchemyError

from cospeech.wire import Job, Kind
from cospeech_services.api import form
from cospeech_services.api.access import PRINTABLE, refusal
from cospeech_services.api.jobs import check_room, describe
from cospeech_services.database import tokens
from cospeech_services.database.tables import jobs
from cospeech_services.database.tokens import Caller
from cospeech_services.logs import log
from cospeech_services.records import Input, job_prefix
from cospeech_services.servers import Servers
from cospeech_services.work import lifecycle

IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=255,
        pattern=PRINTABLE,
        description="With the same key and content, a repeat gives the first job, and status 200.",
    ),
]

# Each holds a thread and two parts of 8 MiB. They have their own threads, and starve no request.
_UPLOADS = anyio.CapacityLimiter(32)


@dataclass
class Draft:
    servers: Servers
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    name: str = ""
    options: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, Input] = field(default_factory=dict)

    def store(self, role: str, name: str, source: io.Reader[bytes]) -> None:
        key = f"{job_prefix(self.id)}in/{len(self.inputs)}"
        self.inputs[role] = Input(name=name, stored=self.servers.bucket.upload(key, source))

    def fingerprint(self) -> str:
        files = {role: (one.name, one.stored.sha256) for role, one in self.inputs.items()}
        return hashlib.sha256(
            json.dumps([self.options, files], sort_keys=True).encode()
        ).hexdigest()


async def take_in(
    servers: Servers,
    caller: Caller,
    kind: Kind,
    key: str | None,
    request: Request,
    response: Response,
    fill: Callable[[Draft, Iterator[form.Part]], None],
) -> Job:
    def run() -> Job:
        draft = Draft(servers)
        form.check_length(request, caller.quota.max_bytes)
        with servers.database.begin() as connection:
            if not _earlier(connection, caller, key):
                check_room(connection, caller, {})
            new = {"id": draft.id, "token_id": caller.id, "kind": kind, "state": "uploading"}
            connection.execute(insert(jobs).values(new))
        try:
            fill(draft, form.parts(request, caller.quota.max_bytes))
            with servers.database.begin() as connection:
                job = _commit(connection, caller, key, draft)
        except BaseException:
            _abandon(servers, draft.id)
            raise
        if job.id == draft.id:
            log.info("job queued", extra={"job": job.id, "token": caller.quota.name})
        else:
            response.status_code = 200
        return describe(job, servers.settings)

    return await anyio.to_thread.run_sync(run, limiter=_UPLOADS)


def _commit(connection: Connection, caller: Caller, key: str | None, draft: Draft) -> Row:
    tokens.lock(connection, caller.id)
    if earlier := _earlier(connection, caller, key):
        if earlier.fingerprint != draft.fingerprint():
            raise refusal(409, f"job {earlier.id} has this Idempotency-Key, with other content.")
        lifecycle.discard(connection, draft.id)
        return earlier
    check_room(connection, caller, draft.options)
    if not _is_uploading(connection, draft.id):
        raise refusal(408, "the upload took more than a day. Send it over a faster link.")
    inputs = {role: one.model_dump() for role, one in draft.inputs.items()}
    sent = {"name": draft.name, "options": draft.options, "inputs": inputs}
    lifecycle.change(connection, draft.id, **sent, key=key, fingerprint=draft.fingerprint())
    stored = select(jobs).filter_by(id=draft.id)
    lifecycle.queue(connection, connection.execute(stored).one())
    return connection.execute(stored).one()


def _earlier(connection: Connection, caller: Caller, key: str | None) -> Row | None:
    same = select(jobs).filter_by(token_id=caller.id, key=key)
    return connection.execute(same).first() if key else None


def _is_uploading(connection: Connection, job_id: str) -> bool:
    job = lifecycle.locked(connection, job_id)
    return job is not None and job.state == "uploading"


def _abandon(servers: Servers, job_id: str) -> None:
    """If the database is away, the keeper finds the draft later."""
    with suppress(SQLAlchemyError), servers.database.begin() as connection:
        if _is_uploading(connection, job_id):  # a commit can succeed and still raise
            lifecycle.discard(connection, job_id)


def file_name(given: str) -> str:
    """One component of a path that any disk takes, with its suffix."""
    name = "".join(char if char.isprintable() else " " for char in given).strip()
    while len(name.encode()) > 255:
        name = name[1:]
    if name in ("", ".", ".."):
        raise refusal(422, f"a file cannot be named {given!r}.")
    return name


def body_of(files: dict[str, dict], texts: dict[str, str], required: list[str]) -> dict:
    """For OpenAPI, which cannot see a body that is streamed."""
    fields = {name: {"type": "string", "description": text} for name, text in texts.items()}
    schema = {"type": "object", "properties": fields | files, "required": required}
    content = {"multipart/form-data": {"schema": schema}}
    return {"requestBody": {"required": True, "content": content}}
