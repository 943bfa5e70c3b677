"""Lets a benchmark's child processes note when each stage ran. It imports nothing heavy."""

import json
import os
import threading
import time
from contextlib import contextmanager
from pathlib import Path

LOG_VARIABLE = "BENCH_SPANS"  # names the file that gets a line of JSON for each span

_thread = threading.local()


@contextmanager
def timed(stage):
    """Also a decorator. A stage within another, on one thread, counts as the outer one."""
    if LOG_VARIABLE not in os.environ or getattr(_thread, "timing", False):
        yield
        return
    _thread.timing, (start_s, thread_s, process_s) = True, _clocks()
    try:
        yield
    finally:
        _thread.timing, now = False, _clocks()
        span = [stage, start_s, now[0], now[1] - thread_s, now[2] - process_s]
        with Path(os.environ[LOG_VARIABLE]).open("a") as log:
            log.write(json.dumps(span) + "\n")


def _clocks():
    return time.monotonic(), time.thread_time(), sum(os.times()[:4])
