"""What the services store about a job, and send to each other."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from cospeech.plan import MatchedVoice
from cospeech.wire import Contest
from cospeech_services.database.counters import Counts
from cospeech_services.servers.bucket import Stored

HEARD = "heard.json"  # ingest's ``Heard``. It grows with the video, so it is kept in the bucket


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Message(Record):
    """All that Kafka carries."""

    job: str = Field(pattern="^[0-9a-f]{32}$")
    task: int = Field(ge=0, lt=2**63)


class Input(Record):
    name: str  # as the client called the file
    stored: Stored


class Facts(Record):
    """What the stages have settled so far."""

    media: dict[str, Any] = {}  # the fields of a Media, but its path
    chunks: int = 0
    models: dict[str, str] = {}  # their versions
    crops: bool = False  # whether the prosody model looks at them
    extractor: str | None = None  # None if the job looks at no gestures
    tracked: bool = False  # whether the feature store had them when the job began
    lines: int = 0
    contest: Contest | None = None


@dataclass(frozen=True)
class Task:
    id: int
    job_id: str
    round: int
    stage: str
    piece: int
    attempts: int
    options: dict[str, str]
    inputs: dict[str, Input]
    facts: Facts

    def key(self, name: str) -> str:
        """For an object of this round of the job."""
        return f"{job_prefix(self.job_id)}{self.round}/{name}"


@dataclass
class Result:
    facts: dict[str, Any] = field(default_factory=dict)  # the fields of Facts that change
    files: dict[str, Stored] = field(default_factory=dict)  # the job's outputs
    voice: MatchedVoice | None = None  # the one that the finished dub is in
    counts: Counts = field(default_factory=Counts)


def job_prefix(job_id: str) -> str:
    return f"jobs/{job_id}/"
