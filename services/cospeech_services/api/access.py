"""Who is calling, and which jobs they may see."""

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Connection, Row, select

from cospeech_services.database import tokens
from cospeech_services.database.tables import jobs
from cospeech_services.database.tokens import Caller
from cospeech_services.servers import Servers

VISIBLE = jobs.c.state.not_in(("uploading", "deleted"))
PRINTABLE = r"^[^\x00-\x1f]*$"
REVOKED = "the token is unknown or revoked. Ask the cluster's operator for one."

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "2"},
}


def refusal(status: int, detail: str) -> HTTPException:
    return HTTPException(status, detail, _HEADERS.get(status))


async def _servers(request: Request) -> Servers:
    return request.app.state.servers


ServersAre = Annotated[Servers, Depends(_servers)]


def _caller(
    servers: ServersAre,
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> Caller:
    if not given:
        raise refusal(401, "no token was sent. Send the header Authorization: Bearer TOKEN.")
    with servers.database.connect() as connection:
        if caller := tokens.find(connection, given.credentials, servers.settings):
            return caller
    raise refusal(401, REVOKED)


CallerIs = Annotated[Caller, Depends(_caller)]


async def _admin(caller: CallerIs) -> Caller:
    if not caller.quota.admin:
        raise refusal(403, "only an admin's token may change the models.")
    return caller


AdminIs = Annotated[Caller, Depends(_admin)]
JobId = Annotated[str, Path(pattern=PRINTABLE, max_length=200)]


def own_job(connection: Connection, caller: Caller, job_id: str, lock: bool = False) -> Row:
    """Another token's job is answered for as if there were none."""
    own = select(jobs).where(jobs.c.id == job_id, jobs.c.token_id == caller.id, VISIBLE)
    if job := connection.execute(own.with_for_update(key_share=True) if lock else own).first():
        return job
    raise refusal(404, f"there is no job {job_id}. It may have expired or been deleted.")
