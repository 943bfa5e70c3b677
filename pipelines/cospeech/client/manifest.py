"""A CSV manifest, read as spreadsheets and people write one."""

import csv
import difflib
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cospeech.errors import CospeechError
from cospeech.input_files import reading
from cospeech.script.read import decode

MAX_BYTES = 20_000_000
DELIMITERS = ",;\t|"
TITLE_LINES = 50  # how far down the header may be
COLUMNS = {
    "video": r"video|clip|input|source|file|filename|path",
    "script": r"script|subtitle|transcript|caption|srt",
    "voice": r"voice",
    "save_voice": r"savevoice|savevoiceas",
    "lang": r"lang|language",
    "from_lang": r"from|fromlang|fromlanguage|sourcelang|sourcelanguage",
    "translator": r"translator",
    "glossary": r"glossary",
    "speakers": r"speakers",
    "verify": r"verify",
    "gestures": r"gesture",
    "model": r"model",
    "background": r"background",
    "output": r"output|out",
    "notes": r"note|comment|remark|id|title|speaker",  # for people: not read
}
_SEP = re.compile(r'"?sep=(.)', re.IGNORECASE)  # Excel's first line

log = logging.getLogger(__name__)


class ManifestError(CospeechError):
    """A manifest cannot be read."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by column, without the empty ones


def read_manifest(path: Path) -> Iterator[Row]:
    with reading(path), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        if len(content) > MAX_BYTES:
            raise ManifestError("it is over 20 MB. Check that it is the manifest, or split it.")
        if (text := decode(content)) is None:
            raise ManifestError("it is not text in a known encoding. Save it as CSV, in UTF-8.")
        yield from _rows(re.split(r"\r*\n|\r", text))
    except ManifestError as error:
        raise ManifestError(f"Cannot use the manifest {str(path)!r}: {error}") from None


def _rows(lines: list[str]) -> Iterator[Row]:
    start, delimiter = _find_header(lines)
    records = _records(lines, start, delimiter)
    first, titles = next(records)
    columns = _columns(first, titles)
    for line, cells in records:
        # The header comes again in manifests that were joined.
        if not any(cells) or _is_comment(cells) or cells == titles:
            continue
        if any(cells[len(columns) :]):
            raise ManifestError(
                f"line {line} has more cells than the header. Name each column, and put quotes "
                f"around a cell that holds {delimiter!r}."
            )
        named = list(zip(columns, cells, strict=False))
        if any(cell and not name and not cell.isdecimal() for name, cell in named):
            raise ManifestError(f"line {line} has a cell in a column with no title. Give it one.")
        kept = {name: cell for name, cell in named if cell and name and name != "notes"}
        if any("\n" in cell for cell in kept.values()):
            raise ManifestError(f"a cell on line {line} runs over two lines. Check its quotes.")
        if kept:
            yield Row(line, kept)


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The line and the delimiter that give the most known columns, one of them the video's."""
    told = _SEP.match(lines[0])
    delimiters = told[1] if told else DELIMITERS
    found = {}
    for index, line in enumerate(islice(lines, TITLE_LINES)):
        for delimiter in delimiters:
            names = {_column(cell) for cell in line.split(delimiter)} - {None}
            if "video" in names:
                found[index, delimiter] = len(names)
    if not found:
        raise ManifestError(
            "no header names a video column. Begin with a line such as: video,script"
            if any(map(str.strip, lines))
            else "it is empty. Write a header such as video,script and then a line a video."
        )
    return max(found, key=found.__getitem__)


def _records(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    # Strict, or a quote that is never closed would swallow the rows after it. That also forbids
    # the harmless spaces between a closing quote and its delimiter.
    padding = re.compile(rf'(?<=") +(?={re.escape(delimiter)}|$)')
    texts = (padding.sub("", line) + "\n" for line in lines[start:])
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ManifestError(f"line {line} is not CSV ({error}). Check its quotes.") from None


def _columns(line: int, titles: list[str]) -> list[str | None]:
    """None stands for a column with no title, such as a table's row numbers."""
    columns: list[str | None] = []
    for title in titles:
        name = _column(title)
        if name is None and re.search(r"\w", title):
            # A slip would silently dub every video with the wrong script or voice.
            near = difflib.get_close_matches(title.lower(), COLUMNS, n=1, cutoff=0.7)
            near += [known for known in COLUMNS if known in title.lower() and known != "video"]
            if near and near[0] != "notes":
                raise ManifestError(
                    f"line {line} has an unknown column, {title!r}. Did you mean {near[0]}? If "
                    "not, call it notes."
                )
            log.warning("warning: the manifest's column %r is not used.", title)
            name = "notes"
        if name in columns and name not in (None, "notes"):
            raise ManifestError(f"line {line} has two columns for the {name}. Remove one.")
        columns.append(name)
    if "video" not in columns:
        raise ManifestError(f"the header on line {line} has no video column. Check its quotes.")
    while columns[-1] is None:
        columns.pop()
    return columns


def _column(title: str) -> str | None:
    word = re.sub(r"[\W_]+", "", title.casefold())
    for name, words in COLUMNS.items():
        if re.fullmatch(rf"(?:{words})s?(?:file)?(?:name|path|code)?", word):
            return name
    return None


def _is_comment(cells: list[str]) -> bool:
    """A file's name may start with # too, but hardly with a space after it."""
    return cells[0].startswith(("# ", "```")) or (
        cells[0].startswith("#") and "." not in "".join(cells)
    )
