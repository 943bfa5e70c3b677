"""The registered models: listing, promoting and rolling back. MLflow is imported on first use."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from cospeech import registry
from cospeech.errors import OptionError
from cospeech.registry import names
from cospeech.wire import Job, Model, Version
from cospeech_services.api.access import AdminIs, CallerIs, ServersAre, refusal
from cospeech_services.api.form import Part
from cospeech_services.api.intake import Draft, IdempotencyKey, body_of, file_name, take_in
from cospeech_services.database.tables import serving
from cospeech_services.logs import log
from cospeech_services.servers import Servers

router = APIRouter(prefix="/models", tags=["models"])

ModelName = Literal["cospeech-speech", "cospeech-lm"]

_MAX_FILES = 30_000
_SET = {
    "type": "array",
    "items": {"type": "string", "format": "binary"},
    "description": "The evaluation set. Each file's name is its path in the folder.",
}
_BODY = body_of({"file": _SET}, {"version": "The candidate."}, ["version", "file"])


@router.get("")
def list_models(servers: ServersAre, caller: CallerIs) -> list[Model]:
    return [_describe(servers, model) for model in (registry.SPEECH, registry.LM)]


@router.post("/{model}/promotions", status_code=201, openapi_extra=_BODY)
async def promote(
    servers: ServersAre,
    caller: AdminIs,
    model: ModelName,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """A job that measures the candidate against the champion, and crowns it if it is no worse."""

    def fill(draft: Draft, parts: Iterator[Part]) -> None:
        for part in parts:
            if part.name == "file" and part.filename:
                if len(draft.inputs) >= _MAX_FILES:
                    raise refusal(413, f"the set has over {_MAX_FILES:,} files. Send fewer.")
                path = "/".join(map(file_name, _components(part.filename)))
                draft.store(path, path, part)
            elif part.name == "version":
                version = names.lookup(part.text(), model)
                if version.model != model:
                    raise refusal(422, f"{version} is no version of {model}.")
                draft.name, draft.options = str(version), {"model": model, "version": str(version)}
            else:
                raise refusal(422, f"there is no field {part.name!r}. Use version and file.")
        if not (draft.options and draft.inputs):
            raise refusal(422, "send the candidate as version, and each file of the set as file.")

    return await take_in(servers, caller, "promotion", idempotency_key, request, response, fill)


@router.post("/{model}/rollback")
def rollback(servers: ServersAre, caller: AdminIs, model: ModelName) -> Model:
    """Undoes the last promotion that stands."""
    from cospeech.registry import champion

    try:
        former = champion.rollback(model)
    except OptionError as error:
        raise refusal(409, str(error)) from error
    log.info("rolled back", extra={"model": model, "to": former, "token": caller.quota.name})
    return _describe(servers, model)


def _components(filename: str) -> tuple[str, ...]:
    path = PurePosixPath(filename)
    if path.is_absolute() or not path.parts:
        raise refusal(422, f"name {filename!r} by its path inside the evaluation set.")
    return path.parts


def _describe(servers: Servers, model: str) -> Model:
    versions = names.listed(model)
    with servers.database.connect() as connection:
        last = connection.scalar(select(serving.c.version).filter_by(model=model))
    return Model(
        name=model,
        champion=next((one.number for one in versions if registry.CHAMPION in one.aliases), None),
        serving=last,
        versions=tuple(
            Version(
                number=one.number,
                aliases=one.aliases,
                created_at=one.created.astimezone(),
                sha256=one.sha256,
            )
            for one in versions
        ),
    )
