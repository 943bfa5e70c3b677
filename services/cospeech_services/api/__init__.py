"""The job API. It stores uploads and rows, and does no media work."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy import select
from starlette.requests import ClientDisconnect

from cospeech.errors import CospeechError, ModelError
from cospeech.wire import Problem, Quota
from cospeech_services.api import downloads, jobs, models, submission, voices
from cospeech_services.api.access import CallerIs, ServersAre, refusal
from cospeech_services.database.tables import tokens
from cospeech_services.logs import log
from cospeech_services.servers import Servers
from cospeech_services.servers.outage import OUTAGES, cause, is_outage


def create_app(servers: Servers) -> FastAPI:
    app = FastAPI(
        title="cospeech",
        summary="Dub videos so that the new speech follows the speaker's hands.",
        version=version("cospeech"),
        docs_url=None,  # those pages load their scripts from other sites
        redoc_url=None,
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
    )
    app.state.servers = servers
    for routes in (submission, jobs, downloads, voices, models):
        app.include_router(routes.router, prefix="/v1")
    app.get("/v1/token")(token)
    app.get("/healthz")(health)
    app.get("/readyz")(readiness)
    app.add_exception_handler(RequestValidationError, _problem)
    app.add_exception_handler(CospeechError, _problem)
    app.add_exception_handler(ClientDisconnect, _problem)
    for outage in OUTAGES:
        app.add_exception_handler(outage, _problem)
    return app


def token(caller: CallerIs) -> Quota:
    return caller.quota


async def health() -> str:
    return "ok"


def readiness(servers: ServersAre) -> str:
    """Jobs are accepted while Kafka is away, so it is not asked."""
    with servers.database.connect() as connection:
        connection.execute(select(tokens.c.id).limit(1))
    if not servers.bucket.exists():
        raise refusal(503, "the bucket does not exist. Run `cospeech-server migrate`.")
    return "ok"


def _problem(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        faults = (f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())
        return JSONResponse({"detail": "; ".join(faults)}, 422)
    if isinstance(error, ClientDisconnect):
        return JSONResponse({"detail": "the upload was cut short. Send it again."}, 400)
    if isinstance(error, ModelError) or is_outage(error):
        log.warning("a server is away", extra={"cause": cause(error)})
        detail = "a server behind the API is away. Try again shortly."
        return JSONResponse({"detail": detail}, 503, {"Retry-After": "2"})
    if isinstance(error, CospeechError):
        return JSONResponse({"detail": str(error)}, 422)
    raise error
