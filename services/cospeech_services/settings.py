"""The services' configuration: each field is the variable ``COSPEECH_`` and its name."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from cospeech.errors import OptionError
from cospeech.hub import name_of
from cospeech.translation.choice import M2M100, T5


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COSPEECH_", env_ignore_empty=True, frozen=True)

    database_url: SecretStr  # postgresql://USER@HOST:PORT/NAME?sslmode=…
    database_password: SecretStr | None = None  # if the URL has none

    kafka_servers: str  # HOST:PORT,HOST:PORT
    kafka_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_user: str | None = None
    kafka_password: SecretStr | None = None
    kafka_prefix: str = "cospeech"  # of every topic and consumer group
    kafka_partitions: PositiveInt = 8  # the most replicas that a stage can use
    kafka_replication: PositiveInt = 1

    s3_url: str  # http://HOST:PORT or https://HOST
    s3_bucket: str = "cospeech"
    s3_region: str = "us-east-1"
    s3_access_key: str
    s3_secret_key: SecretStr

    redis_url: SecretStr  # redis://HOST:PORT/DB, or rediss:// for TLS
    redis_password: SecretStr | None = None  # if the URL has none

    ca_file: Path | None = None  # for Kafka, S3 and Redis, in place of the system's

    admin_token: SecretStr | None = Field(None, min_length=24)  # `migrate` stores it as "admin"
    max_bytes: PositiveInt = 51 * 10**9  # in one upload, for a token with no quota of its own
    max_queued: PositiveInt = 10_000
    keep_days: PositiveFloat = 30  # after a job ends

    translators: str = ""  # NAME,NAME: those that a job may name, beside the built-in two

    max_running: PositiveInt = 16  # of one token's jobs in each lane; the rest stay queued
    window: PositiveInt = 4  # of one job's pieces in a stage's topic at once
    long_s: PositiveFloat = 300  # a longer video takes the long lanes
    lease_s: PositiveFloat = 30  # without a heartbeat, before a piece is given to another
    max_attempts: PositiveInt = 4

    @property
    def offered_translators(self) -> tuple[str, ...]:
        listed = map(name_of, self.translators.replace(",", " ").split())
        return tuple(dict.fromkeys([T5, M2M100, *listed]))


def read_settings() -> Settings:
    try:
        return Settings()  # type: ignore[call-arg]
    except ValidationError as error:
        faults = (f"COSPEECH_{str(one['loc'][0]).upper()}: {one['msg']}" for one in error.errors())
        raise OptionError(f"{'; '.join(faults)}. See docs/cluster.md.") from None
