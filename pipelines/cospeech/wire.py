"""What the job API sends. A client ignores fields that a later server has added."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from cospeech.errors import OptionError
from cospeech.hub.catalogue import name_of

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Kind = Literal["dub", "promotion"]

ACTIVE: tuple[State, ...] = ("queued", "running")
OUTPUT = "dub.mp4"  # the name that a job's outputs have on the server


def offered_translator(name: str, offered: Collection[str]) -> str:
    """Any other could be a folder of the server's, or a download of any size."""
    if name_of(name) not in offered:
        raise OptionError(
            f"this server does not offer the translator {name!r}. Name one of "
            f"[{', '.join(offered)}], or ask its operator to add it to COSPEECH_TRANSLATORS."
        )
    return name_of(name)


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)


class Progress(Reply):
    done: int
    total: int  # it can grow while earlier stages run


class Comparison(Reply):
    """One measure of a promotion's gate."""

    measure: str
    champion: float
    candidate: float | None
    passed: bool


class Contest(Reply):
    """A promotion's result. Its job succeeds whether or not the candidate wins."""

    candidate: str
    champion: str | None  # the one that it was measured against; None is the shipped model
    promoted: bool
    videos: int
    skipped: dict[str, str]
    comparisons: tuple[Comparison, ...]


class Job(Reply):
    id: str
    kind: Kind
    name: str  # the video's file name, or the version to promote
    state: State
    error: str | None  # why it failed
    options: dict[str, str]
    stages: dict[str, Progress]  # in order; a stage that it skips or has not reached is left out
    models: dict[str, str]  # the versions that it runs with
    duration_s: float | None
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime | None
    contest: Contest | None


class Page(Reply):
    jobs: tuple[Job, ...]  # newest first
    next: str | None  # the ``cursor`` of the following page


class File(Reply):
    name: str  # such as dub.mp4 or dub.parts/0001.flac
    size_bytes: int
    sha256: str


class Version(Reply):
    number: int
    aliases: tuple[str, ...]
    created_at: datetime
    sha256: str


class Model(Reply):
    name: str
    champion: int | None  # None is the shipped model
    serving: str | None  # the start of the hash that new jobs last got; None before any job
    versions: tuple[Version, ...]


class SavedVoice(Reply):
    name: str
    heard_s: float  # how much speech it was matched to
    pitch_hz: float
    created_at: datetime


class Quota(Reply):
    """What the caller's token may do."""

    name: str
    admin: bool
    max_bytes: int  # in one job's upload
    max_queued: int  # jobs that have not ended
    translators: tuple[str, ...] = ()  # those that a job may name


class Problem(Reply):
    detail: str  # one line: the cause, then the remedy
