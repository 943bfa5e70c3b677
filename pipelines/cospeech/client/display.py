"""Progress on the terminal. Names are drawn as they are, never as Rich's markup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.progress import (
    BarColumn,
    DownloadColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from cospeech import wire
from cospeech.client.connection import printable
from cospeech.console import console


def stage(job: wire.Job) -> str:
    """Where a job has got to, such as ``speak 3/12``."""
    counts = [
        f"{name} {at.done}/{at.total}" for name, at in job.stages.items() if at.done < at.total
    ]
    return ", ".join(counts) if counts and job.state == "running" else job.state


@contextmanager
def status() -> Iterator[Callable[[str], None]]:
    with _progress(TimeElapsedColumn()) as progress:
        task = progress.add_task("", total=None)
        yield lambda text: progress.update(task, description=printable(text))


@contextmanager
def transfer(description: str, total_bytes: int) -> Iterator[Callable[[int], None]]:
    """Yields the function to call with each change in the bytes moved."""
    with _progress(BarColumn(), DownloadColumn()) as progress:
        yield partial(
            progress.advance, progress.add_task(printable(description), total=total_bytes)
        )


def _progress(*columns: ProgressColumn) -> Progress:
    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        *columns,
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # or `cospeech submit > FILE` would leave it empty
        disable=not console.is_terminal,
    )
