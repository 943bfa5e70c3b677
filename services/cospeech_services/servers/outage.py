"""Telling a server's absence from a fault in the work, and waiting for it to end."""

import math
import time
from collections.abc import Callable
from threading import Event

import redis.exceptions
import sqlalchemy.exc
import urllib3.exceptions
from kafka.errors import KafkaError
from minio.error import InvalidResponseError, S3Error, ServerError
from psycopg.errors import UndefinedTable

from cospeech_services.logs import log

_AWAY = (
    sqlalchemy.exc.OperationalError,
    sqlalchemy.exc.InterfaceError,
    sqlalchemy.exc.TimeoutError,
    urllib3.exceptions.HTTPError,
    InvalidResponseError,
    ServerError,
    redis.exceptions.ConnectionError,
    redis.exceptions.TimeoutError,
    redis.exceptions.OutOfMemoryError,
    redis.exceptions.ReadOnlyError,
    KafkaError,
)
OUTAGES = (*_AWAY, S3Error, sqlalchemy.exc.ProgrammingError)  # all that can be one
_LONGEST_PAUSE_S = 5


def is_outage(error: BaseException) -> bool:
    """A server that is full, or that `migrate` has not reached yet, counts as away."""
    if isinstance(error, S3Error):
        return error.code in ("NoSuchBucket", "NoSuchUpload") or error.response.status >= 500
    return isinstance(error, _AWAY) or isinstance(getattr(error, "orig", None), UndefinedTable)


def cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).partition('\n')[0]}"


def patiently[Result](
    action: Callable[[], Result], stop: Event | None = None, limit_s: float = math.inf
) -> Result:
    """Repeats the action through outages. Once stopped, or past the limit, it raises the last."""
    stop, until_s, pause_s = stop or Event(), time.monotonic() + limit_s, 0.25
    while True:
        try:
            return action()
        except Exception as error:
            if not is_outage(error) or time.monotonic() > until_s:
                raise
            log.warning("waiting for a server", extra={"cause": cause(error)})
            if stop.wait(pause_s):
                raise
        pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
