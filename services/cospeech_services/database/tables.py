"""The tables. A change here needs a migration beside it, and a test holds the two together."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

metadata = MetaData()


def _now(name: str) -> Column:
    return Column(name, DateTime(timezone=True), nullable=False, server_default=func.now())


def _object(name: str) -> Column:
    return Column(name, JSONB, nullable=False, server_default="{}")


tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("sha256", Text, unique=True),  # null once revoked
    Column("admin", Boolean, nullable=False),
    Column("max_bytes", BigInteger),  # null takes the setting
    Column("max_queued", Integer),
    _now("created_at"),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seq", BigInteger, Identity(), nullable=False),  # the order of pages and of admission
    Column("token_id", ForeignKey("tokens.id"), nullable=False),
    Column("key", Text),  # for idempotency, with the fingerprint of what was sent
    Column("fingerprint", Text),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False, server_default=""),
    # One of wire.State, or "uploading" before it, or "deleted" after.
    Column("state", Text, nullable=False),
    Column("lane", Text),  # null until the video has been probed
    Column("round", Integer, nullable=False, server_default="0"),  # how often it was retried
    Column("error", Text),
    _object("options"),
    _object("inputs"),  # records.Input, by role
    _object("facts"),  # records.Facts
    _object("progress"),  # [done, total], by stage
    Column("video", Text),  # its hash
    _object("features"),  # the video's length, by each extractor that the job has used
    Column("untidy", Boolean, nullable=False, server_default="false"),  # has objects to remove
    _now("created_at"),
    _now("moved_at"),
    Column("finished_at", DateTime(timezone=True)),
    Index("jobs_by_token", "token_id", "seq"),
    Index("jobs_by_state", "state", "token_id", "seq"),
    Index("jobs_by_key", "token_id", "key", unique=True),
    Index("jobs_by_video", "video"),
    Index("jobs_by_end", "finished_at"),
    Index("jobs_to_tidy", "seq", postgresql_where=text("untidy")),
)

# Work that is not done yet. This is the outbox too: a row is written with the change that calls
# for it, and is sent to Kafka afterwards. Whoever deletes the row has done the work.
tasks = Table(
    "tasks",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("job_id", ForeignKey("jobs.id"), nullable=False),
    Column("round", Integer, nullable=False),
    Column("stage", Text, nullable=False),
    Column("piece", Integer, nullable=False),
    Column("lane", Text, nullable=False),
    Column("status", Text, nullable=False),  # held, ready, sent, running
    Column("attempts", Integer, nullable=False, server_default="0"),
    _now("due_at"),  # when a ready one is to be sent, a sent one was, or a running one lapses
    Index("tasks_by_job", "job_id", "stage", "status", "piece"),
    Index("tasks_by_status", "status", "due_at"),
)

files = Table(
    "files",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("key", Text, nullable=False),
    Column("size_bytes", BigInteger, nullable=False),
    Column("sha256", Text, nullable=False),
)

voices = Table(
    "voices",
    metadata,
    Column("token_id", ForeignKey("tokens.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("voice", JSON, nullable=False),  # a MatchedVoice. JSONB would respell its numbers
    _now("created_at"),
)

# The version of each model that new jobs last got.
serving = Table(
    "serving",
    metadata,
    Column("model", Text, primary_key=True),
    Column("version", Text, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("labels", Text, primary_key=True),  # a JSON list of their values
    Column("shard", SmallInteger, primary_key=True),  # so that replicas seldom wait for one row
    Column("value", Double, nullable=False),
)
