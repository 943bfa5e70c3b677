"""The wall time, CPU time and peak memory of processes, as a whole and by stage."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
from stopwatch import LOG_VARIABLE

SAMPLE_S = 0.2
HEADINGS = "Wall (s)", "CPU (s)", "Peak (MB)"


@dataclass
class Cost:
    wall_s: float = 0
    cpu_s: float = 0
    peak_mb: float = 0  # resident, summed over the processes, so shared pages count in each
    stages: dict[str, Cost] = field(default_factory=dict)
    samples_mb: dict[float, float] = field(default_factory=dict)  # by time

    def cells(self):
        peak = f"{self.peak_mb:.0f}" if self.peak_mb else ""  # it ended before the first sample
        return f"{self.wall_s:.2f}", f"{self.cpu_s:.2f}", peak


class Span(NamedTuple):
    stage: str
    start_s: float
    end_s: float
    thread_s: float
    process_s: float


@contextmanager
def watched(processes):
    """The cost of whichever ``processes()`` there are during the block, filled in as it ends."""
    cost, over, used_s = Cost(), threading.Event(), {}

    def sample():
        resident = 0
        for process in processes():
            with suppress(psutil.Error):
                used_s[process] = max(used_s.get(process, 0), sum(process.cpu_times()[:2]))
                resident += process.memory_info().rss
        cost.samples_mb[time.monotonic()] = resident / 2**20

    def keep_sampling():
        while not over.wait(SAMPLE_S):
            sample()

    sample()
    before_s, began_s = sum(used_s.values()), time.monotonic()
    sampler = threading.Thread(target=keep_sampling)
    sampler.start()
    try:
        yield cost
    finally:
        cost.wall_s = time.monotonic() - began_s
        over.set()
        sampler.join()
    sample()
    cost.cpu_s, cost.peak_mb = sum(used_s.values()) - before_s, max(cost.samples_mb.values())


def run(command, **environment):
    """The cost of a command and all that it starts. Its failure ends the benchmark."""
    with tempfile.TemporaryFile() as log, tempfile.NamedTemporaryFile() as spans:
        environment = os.environ | environment | {LOG_VARIABLE: spans.name}
        descendants = partial(psutil.Process().children, recursive=True)
        earlier = set(descendants())  # multiprocessing's helpers stay on
        with watched(lambda: set(descendants()) - earlier) as cost:
            arguments = list(map(str, command))
            process = subprocess.Popen(arguments, stdout=log, stderr=log, env=environment)
            _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(arguments)} failed:\n{log.read().decode()}")
        noted = [Span(*json.loads(line)) for line in Path(spans.name).read_text().splitlines()]
    # The kernel's counts are exact, but leave out descendants that nobody waited for.
    cost.cpu_s = max(cost.cpu_s, usage.ru_utime + usage.ru_stime)
    # A child's peak starts from this process's, and so means something only above that.
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        unit = 2**20 if sys.platform == "darwin" else 2**10
        cost.peak_mb = max(cost.peak_mb, usage.ru_maxrss / unit)
    noted.sort(key=lambda span: span.start_s)
    for stage in dict.fromkeys(span.stage for span in noted):
        cost.stages[stage] = _stage_cost(stage, noted, cost.samples_mb)
    return cost


def _stage_cost(stage, spans, samples_mb):
    """The time in which any of its spans ran, their CPU time, and the whole's peak meanwhile."""
    cost, until_s = Cost(), 0
    for span in (span for span in spans if span.stage == stage):
        cost.wall_s += max(0, span.end_s - max(span.start_s, until_s))
        until_s = max(until_s, span.end_s)
        # Alone, a stage answers for its libraries' helper threads too. In company nobody can tell.
        beside = sum(one.start_s < span.end_s and span.start_s < one.end_s for one in spans) > 1
        cost.cpu_s += span.thread_s if beside else span.process_s
        from_s, to_s = span.start_s - SAMPLE_S, span.end_s + SAMPLE_S
        during = [mb for time_s, mb in samples_mb.items() if from_s <= time_s <= to_s]
        cost.peak_mb = max([cost.peak_mb, *during])
    return cost
