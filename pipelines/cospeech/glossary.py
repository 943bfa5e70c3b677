"""A glossary: how names and terms are said, and translated."""

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from cospeech.errors import ScriptError
from cospeech.input_files import read_at_most
from cospeech.language.saying import problem
from cospeech.language.terms import MAX_TERMS, find_terms
from cospeech.plan import Term
from cospeech.script.read import decode

MAX_BYTES = 5_000_000
MAX_TERM_CHARS = 200

_COLUMNS = ("term", "say", "translation")
_HEADINGS = {name: name for name in _COLUMNS} | {
    "word": "term",
    "name": "term",
    "source": "term",
    "pronunciation": "say",
    "target": "translation",
}
_TITLE_ROWS = 5  # above a header
_REMARKS = ("note", "notes", "comment", "comments")
_FORMS = "Write 'term = say', or columns of term, say and translation."


class _BadLineError(Exception):
    """Its arguments are a line's number and what is wrong there."""


def read_glossary(path: Path) -> tuple[Term, ...]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        raise ScriptError(f"the glossary {path} is not a file. Check the path.")
    text = decode(read_at_most(path, MAX_BYTES, ScriptError, "Shorten the glossary."))
    if text is None:
        raise ScriptError(f"the glossary {path} is not text. Save it as CSV in UTF-8.")
    try:
        entries = tuple(_entries(re.sub(r"\r\n?", "\n", text)))
    except _BadLineError as error:
        number, what = error.args
        raise ScriptError(f"line {number} of the glossary {path} {what}") from None
    if not entries:
        raise ScriptError(f"the glossary {path} has no terms. {_FORMS}")
    if len(entries) > MAX_TERMS:
        raise ScriptError(f"the glossary {path} has over {MAX_TERMS:,} terms. Shorten it.")
    return entries


def terms_in(text: str, glossary: Sequence[Term]) -> tuple[Term, ...]:
    """The entries that change how this text is said, in the text's order."""
    found = find_terms(text, [entry for entry in glossary if entry.say])
    return tuple(dict.fromkeys(one.entry for one in found))


def _entries(text: str) -> Iterator[Term]:
    rows, columns = list(islice(_rows(text), MAX_TERMS + _TITLE_ROWS + 2)), list(_COLUMNS)
    for at, (number, cells) in enumerate(rows[: _TITLE_ROWS + 1]):
        if names := _header(number, cells):
            rows, columns = rows[at + 1 :], names
            break
        if sum(map(bool, cells)) > 1:  # an entry, and no title
            break
    for number, cells in rows:
        if any(cells[len(columns) :]):
            raise _BadLineError(number, "has too many columns. Put a cell with a comma in quotes.")
        row = dict(zip(columns, cells, strict=False))
        term, say, translation = (row.get(name) or None for name in _COLUMNS)
        if not term:
            raise _BadLineError(number, f"has no term. {_FORMS}")
        if max(len(term), len(translation or "")) > MAX_TERM_CHARS:
            raise _BadLineError(number, f"has over {MAX_TERM_CHARS} characters in a cell. Cut it.")
        if say and (wrong := problem(say)):
            raise _BadLineError(number, f"gives {term!r} a pronunciation that {wrong}")
        yield Term(term=term, say=say, translation=translation)


def _header(number: int, cells: list[str]) -> list[str]:
    """The columns, if this row names them."""
    names = [_HEADINGS.get(cell.lower(), cell.lower()) for cell in cells]
    known = [name for name in names if name in _COLUMNS]
    if "term" not in known or (len(known) < 2 and "term" not in map(str.lower, cells)):
        return []
    strange = [name for name in names if name and name not in (*_COLUMNS, *_REMARKS)]
    # Beside a missing column, an unknown one may be meant for it.
    if (strange and len(known) < len(_COLUMNS)) or len(set(known)) < len(known):
        raise _BadLineError(
            number, "has an unknown or repeated heading. Use term, say, translation and notes."
        )
    return names


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with the number of its first line."""
    lines = ["\n" if re.match(r"\s*(#(\s|#|$)|```)", line) else line for line in io.StringIO(text)]
    used = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not used:
        return
    if hint := re.fullmatch(r'"?sep=([,;\t])"?\n?', used[0][1]):  # Excel's
        lines[used[0][0] - 1] = "\n"
    separator = hint[1] if hint else _separator(used)
    if separator == "=":
        yield from ((number, _pair(number, line)) for number, line in used)
        return
    reader, number = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            written = "".join(lines[number - 1 : reader.line_num])
            if written.count('"') % 2 and any("\n" in cell for cell in cells):
                raise _BadLineError(number, "opens a quotation mark and never closes it. Close it.")
            cells = [" ".join(cell.split()) for cell in cells]
            if len(cells) == 1 and re.search(r"[=\t;]", written) and '"' not in written:
                raise _BadLineError(number, f"has another separator than the others. {_FORMS}")
            if any(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise _BadLineError(number, f"cannot be read. {_FORMS}") from None


def _separator(lines: list[tuple[int, str]]) -> str:
    """The one that the most lines have. A comma is the likeliest to be part of a cell."""
    bare = [re.sub(r'"[^"]*"', "x", line).strip(" \n") for _, line in lines]
    for mark in "\t;,":  # a header settles it
        if any("term" in line.lower().split(mark) and mark in line for line in bare[:1]):
            return mark
    marks = {"=": r"\s=\s", "\t": r"\S.*\t|\t\S", ";": ";", ",": ","}
    counts = {mark: sum(bool(re.search(p, x[:1000])) for x in bare) for mark, p in marks.items()}
    best = max(counts, key=counts.__getitem__)
    return (
        "=" if sum("=" in line for line in bare) > counts[best] else best if counts[best] else ","
    )


def _pair(number: int, line: str) -> list[str]:
    cells = re.split(r"\s=\s" if re.search(r"\s=\s", line) else "=", line)
    if len(cells) != 2 or not cells[1].strip():
        raise _BadLineError(number, f"needs one '=' with words on both sides. {_FORMS}")
    return [re.sub(r'^"(.*)"$', r"\1", " ".join(cell.split())) for cell in cells]
