"""Reading a matched voice from a ``NAME.voice.json``, or from the plan of a dub in it."""

from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from cospeech.errors import VoiceError
from cospeech.input_files import read_at_most
from cospeech.plan import MatchedVoice
from cospeech.script.read import decode

SUFFIX = ".voice.json"
MAX_BYTES = 64_000_000  # the plan of an 8-hour dub is half of it
REMEDY = "Give a NAME.voice.json or an OUT.plan.json as cospeech wrote it, or a recording."


def is_voice_file(path: Path) -> bool:
    """As opposed to a recording."""
    return path.suffix.lower() == ".json"


def read_voice(path: Path) -> MatchedVoice:
    return parse_voice(read_at_most(path, MAX_BYTES, VoiceError, REMEDY), str(path))


def parse_voice(content: bytes, source: str) -> MatchedVoice:
    """``source`` is what an error calls the content."""
    try:
        found = from_json(decode(content) or "")
    except ValueError as error:
        raise VoiceError(f"{source} is not JSON ({error}). {REMEDY}") from None
    if isinstance(found, dict) and "lines" in found:
        voices = found.get("voices")
        if not isinstance(voices, dict) or not voices:
            raise VoiceError(f"{source} is a plan with no matched voice. Give a recording.")
        found = next(iter(voices.values()))  # the main speaker's
    try:
        return MatchedVoice.model_validate_json(to_json(found))
    except ValidationError as error:
        faults = {str(one["loc"][0]) if one["loc"] else "": one["msg"] for one in error.errors()}
    if "format" in faults:
        raise VoiceError(
            f"{source} is in another release's format. Upgrade cospeech, or match the voice again."
        )
    field, fault = next(iter(faults.items()))
    place = f"{field[:40]!r}: " if field else ""
    raise VoiceError(f"{source} is damaged, or is no voice ({place}{fault}). {REMEDY}")
