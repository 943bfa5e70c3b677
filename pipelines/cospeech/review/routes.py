"""What the server answers. No part of a request ever names a file."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from importlib.resources import files
from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from cospeech.errors import CospeechError
from cospeech.media.probe import MAX_DURATION_S
from cospeech.plan import Record
from cospeech.review import sound
from cospeech.review.session import Session
from cospeech.review.view import view

MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
STALE = "Another tab has changed the dub. This one now shows that too, so try again."

type Submit = Callable[[Callable[[], Response]], Future[Response]]


class Action(Record):
    name: Literal["revise", "undo", "redo", "restore", "discard", "export"]
    revision: int  # of the state that the user saw
    lines: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    glossary: list[dict[str, Any]] | None = None


class Piece(Record):
    track: Literal["original", "dub"]
    start_s: float = Field(ge=0, le=2 * MAX_DURATION_S)


def application(session: Session, submit: Submit, secret: str) -> Starlette:
    """``submit`` runs the actions, one at a time."""
    editor, page = session.editor, _page_files()

    def page_file(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in page:
            raise HTTPException(404)
        return Response(page[name], media_type=MEDIA_TYPES[name.rpartition(".")[2]])

    def state(_: Request) -> Response:
        return Response(to_json(view(editor, session.state)), media_type="application/json")

    def video(_: Request) -> Response:
        if not editor.outputs.video.is_file():
            raise HTTPException(404)
        return FileResponse(editor.outputs.video, media_type="video/mp4")

    def piece(request: Request) -> Response:
        asked = Piece.model_validate({**request.query_params, **request.path_params})
        if asked.track == "dub":
            samples = sound.dub_piece(editor.outputs.video, session.state, asked.start_s)
        else:
            samples = sound.original_piece(editor.media.path, asked.start_s)
        return Response(sound.to_wav(samples), media_type="audio/wav")

    async def act(request: Request) -> Response:
        action = Action.model_validate_json(await request.body())

        def take() -> Response:
            if action.revision != session.state.revision:
                raise HTTPException(409, STALE)
            if action.name == "revise":
                session.revise(action.lines, action.glossary)
            else:
                getattr(session, action.name)()
            return state(request)

        return await asyncio.wrap_future(submit(take))

    routes = [
        Route("/", page_file),
        Route("/state", state),
        Route("/video", video),
        Route("/sound/{track}", piece),
        Route("/action", act, methods=["POST"]),
        Route("/{name}", page_file),
    ]
    return Starlette(
        routes=[Mount(f"/{secret}", routes=routes)],
        exception_handlers={CospeechError: _mistake, ValidationError: _malformed},
    )


def _page_files() -> dict[str, str]:
    report = files("cospeech.report")
    shared = [report / name for name in ("chart.js", "theme.css")]
    own = files("cospeech.review").joinpath("page").iterdir()
    texts = {file.name: file.read_text("utf-8") for file in (*shared, *own) if file.name[0] != "."}
    chart = report.joinpath("chart.html").read_text("utf-8")
    return texts | {"index.html": texts["index.html"].replace("<!-- chart -->", chart)}


def _mistake(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error).encode(errors="replace"), 422)


def _malformed(_: Request, error: Exception) -> Response:
    assert isinstance(error, ValidationError)
    first = error.errors()[0]
    return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 400)
