"""Submitting a dub."""

import io
import json
from collections.abc import Iterator
from functools import partial
from pathlib import PureWindowsPath

from fastapi import APIRouter, HTTPException, Request, Response

from cospeech import registry
from cospeech.language.offered import language
from cospeech.options import check_savable, speaker_count
from cospeech.speech.voices import stock_voices
from cospeech.voice_files import SUFFIX
from cospeech.voice_names import as_name, own_name
from cospeech.wire import Job, offered_translator
from cospeech_services.api.access import CallerIs, ServersAre, refusal
from cospeech_services.api.form import Part
from cospeech_services.api.intake import Draft, IdempotencyKey, body_of, file_name, take_in
from cospeech_services.database import voices
from cospeech_services.database.tokens import Caller

router = APIRouter(tags=["jobs"])

_FILES = {
    "video": "The video.",
    "script": "SRT, WebVTT, ASS or plain text. Without it, the video is transcribed.",
    "voice": "A recording to match, a .voice.json or .plan.json, or as text, the name of a stock "
    "voice or of one of the token's. Without it, the video's speaker is matched.",
    "background": "A recording to play under the dub.",
    "glossary": "How names and terms are said and translated.",
}
_TEXTS = {
    "lang": "The language to be spoken.",
    "from_lang": "The language of the words. Without it, that is detected.",
    "translator": "One that GET /v1/token lists. The default is the best for the pair.",
    "speakers": "How many people speak. Without it, that is found out.",
    "verify": "on transcribes the dub, and flags the lines that do not match.",
    "gestures": "on or off.",
    "model": "A registered version or alias, or none. The default is the champion.",
    "save_voice": "A name to keep the matched voice under, for this token, if the job succeeds.",
}
_BODY = body_of(
    {
        role: {"type": "string", "format": "binary", "description": text}
        for role, text in _FILES.items()
    },
    _TEXTS,
    ["video"],
)


@router.post("/jobs", status_code=201, responses={200: {"model": Job}}, openapi_extra=_BODY)
async def submit(
    servers: ServersAre,
    caller: CallerIs,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    fill = partial(_fill, caller)
    return await take_in(servers, caller, "dub", idempotency_key, request, response, fill)


def _fill(caller: Caller, draft: Draft, parts: Iterator[Part]) -> None:
    for part in parts:
        role = part.name
        if role in draft.inputs or role in draft.options:
            raise refusal(422, f"{role!r} was sent twice. Send one job for each video.")
        if part.filename and role in _FILES:
            # Windows' paths split at both kinds of slash.
            draft.store(role, file_name(PureWindowsPath(part.filename).name), part)
        elif role not in _FILES | _TEXTS:
            raise refusal(422, f"there is no field {role!r}. Use {', '.join(_FILES | _TEXTS)}.")
        elif text := part.text():  # forms send their empty fields too
            draft.options[role] = value = _option(caller, role, text)
            if role == "voice" and value not in stock_voices():
                _copy_voice(caller, draft, value)
    check_savable(draft.options.get("voice"), draft.options.get(voices.SAVE))
    if "video" not in draft.inputs:
        raise refusal(422, "no video was sent. Upload it as the file named video.")
    draft.name = draft.inputs["video"].name


def _copy_voice(caller: Caller, draft: Draft, name: str) -> None:
    """The job gets its own copy, so that nothing done to the saved voice later can change it."""
    with draft.servers.database.connect() as connection:
        saved = voices.find(connection, caller.id, name)
    if not saved:
        raise _no_voice(name)
    draft.store("voice", name + SUFFIX, io.BytesIO(json.dumps(saved.voice).encode()))


def _no_voice(text: str) -> HTTPException:
    return refusal(
        422, f"{text!r} is no stock voice, and none of this token's. GET /v1/voices lists those."
    )


def _option(caller: Caller, role: str, text: str) -> str:
    """Checked now, where it costs nothing. None of them can name a file of the server's."""
    word = text.lower()
    match role:
        case "lang":
            return language(text).code
        case "gestures" | "verify" if word in ("on", "true", "off", "false"):
            return "on" if word in ("on", "true") else "off"
        case "gestures" | "verify":
            raise refusal(422, f"{role} cannot be {text!r}. Use on or off.")
        case "from_lang":  # ingest checks it: the list of languages is in a large library
            return word
        case "translator":
            return offered_translator(text, caller.quota.translators)
        case "speakers":
            return str(speaker_count(text))
        case "voice" if name := as_name(text):
            return name
        case "voice":
            raise _no_voice(text)
        case "save_voice":
            return own_name(text)
        case "model" if word == "none":
            return word
        case "model":
            from cospeech.registry.names import lookup

            if lookup(text, registry.SPEECH).model != registry.SPEECH:
                raise refusal(422, f"{text} is no version of {registry.SPEECH}.")
            return text
    raise refusal(422, f"upload {role} as a file. The API fetches no URLs and opens no paths.")
