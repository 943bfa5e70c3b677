"""Logs as one JSON object a line, each with the job that its thread is working on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pythonjsonlogger.json import JsonFormatter

log = logging.getLogger("cospeech")

_about: ContextVar[dict[str, object]] = ContextVar("about")


def start_logging() -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        JsonFormatter("%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp="time")
    )
    handler.addFilter(_add_context)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    # They log each attempt to reconnect. An outage is logged by whoever waits for it to end.
    for chatty in ("kafka", "urllib3"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL)


@contextmanager
def about(**fields: object) -> Iterator[None]:
    with _about.set(_about.get({}) | fields):
        yield


def _add_context(record: logging.LogRecord) -> bool:
    vars(record).update(_about.get({}))
    return True
