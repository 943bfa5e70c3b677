"""The key to a test, and one listener's answers to it."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, ValidationError

from cospeech.errors import CospeechError
from cospeech.plan import Record

MAX_BYTES = 50_000_000

Mark = Annotated[float, Field(ge=0, le=100, strict=True)]


class Entry(Record):
    trial: str  # also its video's name. Conditions that sound the very same share one.
    clip: str
    condition: str


class Key(Record):
    format: Literal[1] = 1
    test: str
    entries: tuple[Entry, ...]


class Rating(Record):
    quality: Mark
    prosody: Mark


class Answers(Record):
    format: Literal[1]
    test: str
    listener: str  # drawn at random by the page
    saved: AwareDatetime
    ratings: dict[str, Rating]  # by trial, in the order heard


class RecordError(CospeechError):
    """A file is not the record that it should be. The message is only the cause."""


def read_record[Read: Record](path: Path, kind: type[Read]) -> Read:
    try:
        with path.open("rb") as file:
            # Not Pydantic's parser, which refuses what an editor has saved with a BOM or as UTF-16.
            return kind.model_validate(json.loads(file.read(MAX_BYTES)))
    except OSError as error:
        raise RecordError(str(error.strerror).lower()) from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its content"
        raise RecordError(f"{place!r} is wrong: {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise RecordError("it is not JSON, or it is cut short") from error
