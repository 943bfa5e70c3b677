"""Progress on the terminal. It leaves nothing behind, and is silent where there is none."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from cospeech.console import console


@contextmanager
def step(description: str, total: int | None = None) -> Iterator[Progress]:
    bar: list[ProgressColumn] = [BarColumn(), MofNCompleteColumn()] if total else []
    columns = [SpinnerColumn(), TextColumn(description), *bar, TimeElapsedColumn()]
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        progress.add_task(description, total=total)
        yield progress


def track[Item](description: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    with step(description, total) as progress:
        yield from counted(progress, items)


def counted[Item](progress: Progress, items: Iterable[Item]) -> Iterator[Item]:
    """Advances a step's bar, from any thread."""
    for item in items:
        yield item
        progress.advance(progress.task_ids[0])
