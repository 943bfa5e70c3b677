"""A token's saved voices. Another token's are answered for as if there were none."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from sqlalchemy import Connection, Row

from cospeech.plan import MatchedVoice
from cospeech.voice_files import parse_voice
from cospeech.voice_names import own_name
from cospeech.wire import SavedVoice
from cospeech_services.api.access import REVOKED, CallerIs, ServersAre, refusal
from cospeech_services.database import tokens, voices
from cospeech_services.database.tokens import Caller

MAX_VOICES = 100  # of one token
MAX_BYTES = 10**6

router = APIRouter(prefix="/voices", tags=["voices"])


def _name(name: str) -> str:
    return own_name(name)


async def _content(request: Request) -> bytes:
    content = bytearray()
    async for block in request.stream():
        content += block
        if len(content) > MAX_BYTES:
            raise refusal(413, "the body is over 1 MB. Send a NAME.voice.json.")
    return bytes(content)


NameIs = Annotated[str, Depends(_name)]
_BODY = {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}


@router.get("")
def list_voices(servers: ServersAre, caller: CallerIs) -> list[SavedVoice]:
    with servers.database.connect() as connection:
        return list(map(_describe, voices.listed(connection, caller.id)))


@router.get("/{name}")
def show_voice(servers: ServersAre, caller: CallerIs, name: NameIs) -> dict[str, Any]:
    """The content of its ``NAME.voice.json``."""
    with servers.database.connect() as connection:
        if row := voices.find(connection, caller.id, name):
            return row.voice
    raise _missing(name)


@router.put("/{name}", openapi_extra={"requestBody": _BODY})
def save_voice(
    servers: ServersAre,
    caller: CallerIs,
    name: NameIs,
    content: Annotated[bytes, Depends(_content)],
    replace: Annotated[bool, Query(description="Replace another voice of this name.")] = False,
) -> SavedVoice:
    """The body is a ``NAME.voice.json``. Sending the same voice again changes nothing."""
    voice = parse_voice(content, "the body")
    with servers.database.begin() as connection:
        if (row := voices.find(connection, caller.id, name)) and _holds(row, voice):
            return _describe(row)
        claim(connection, caller, name, replace)
        return _describe(voices.store(connection, caller.id, name, voice))


@router.delete("/{name}", status_code=204)
def delete_voice(servers: ServersAre, caller: CallerIs, name: NameIs) -> None:
    """Jobs that were submitted with it have their own copy."""
    with servers.database.begin() as connection:
        if not voices.remove(connection, caller.id, name):
            raise _missing(name)


def claim(connection: Connection, caller: Caller, name: str, replace: bool = False) -> None:
    """Refuses unless the name is free and there is room. That holds until the transaction ends.

    A job that has not ended holds its name and its room, so that its saving cannot fail.
    """
    if not tokens.lock(connection, caller.id):
        raise refusal(401, REVOKED)
    # In this order, a job that ends between the two queries is seen by one of them at least.
    awaited = voices.awaited(connection, caller.id)
    saved = {row.name for row in voices.listed(connection, caller.id)}
    if name in awaited:
        raise refusal(409, f"job {awaited[name]} will save the voice {name}. Choose another name.")
    if name in saved and not replace:
        raise refusal(409, f"this token has a voice named {name}. Remove it, or choose another.")
    if len({name, *saved, *awaited}) > MAX_VOICES:
        raise refusal(409, f"this token has its {MAX_VOICES} voices. Remove one.")


def _holds(row: Row, voice: MatchedVoice) -> bool:
    return bool(row.voice == voice.model_dump(mode="json"))


def _describe(row: Row) -> SavedVoice:
    heard_s, pitch_hz = row.voice["heard_s"], row.voice["pitch_hz"]
    return SavedVoice(name=row.name, heard_s=heard_s, pitch_hz=pitch_hz, created_at=row.created_at)


def _missing(name: str) -> HTTPException:
    return refusal(
        404, f"this token has no voice named {name}. `cospeech voices --cluster` lists them."
    )
