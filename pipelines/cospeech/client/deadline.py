"""One time limit for all the waiting inside a call, whether for a job or for the server."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from cospeech.errors import CospeechError

_end_s: ContextVar[float] = ContextVar("end_s", default=math.inf)


class WaitError(CospeechError):
    """The caller's time ran out. The jobs go on."""


@contextmanager
def within(timeout_s: float | None) -> Iterator[None]:
    if timeout_s is None:
        yield
    else:
        with _end_s.set(time.monotonic() + timeout_s):
            yield


def pause(wanted_s: float, awaited: str) -> None:
    """Sleep, but not past the limit. Once that has passed, raise."""
    left_s = _end_s.get() - time.monotonic()
    if left_s <= 0:
        raise WaitError(f"time ran out while waiting for {awaited}. Nothing was cancelled.")
    time.sleep(min(wanted_s, left_s))
