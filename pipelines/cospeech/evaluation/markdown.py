"""Estimates as a table that reads in a terminal and pastes into Markdown."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from cospeech.evaluation.intervals import Estimate


class Column(Protocol):
    @property
    def measures(self) -> Mapping[str, Estimate]: ...


def as_table(
    conditions: Mapping[str, Column], counts: Sequence[str], shown: Mapping[str, tuple[str, str]]
) -> str:
    """``counts`` names fields of the columns, and ``shown`` gives a measure's title and format."""
    columns = conditions.values()
    rows = [["", *conditions]]
    rows += [[name.capitalize(), *(str(getattr(one, name)) for one in columns)] for name in counts]
    for name, (title, form) in shown.items():
        if any(name in column.measures for column in columns):
            rows.append([title, *(_cell(column.measures.get(name), form) for column in columns)])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in rows)


def _cell(estimate: Estimate | None, form: str) -> str:
    if estimate is None:
        return ""
    return f"{estimate.value:{form}} [{estimate.low:{form}}, {estimate.high:{form}}]"
