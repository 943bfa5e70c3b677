"""From a video, a folder or a manifest to the dubs that it asks for."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from cospeech import saved_voices
from cospeech.client.folders import walk
from cospeech.client.manifest import ManifestError, Row, read_manifest
from cospeech.client.paths import Finder, as_path
from cospeech.clips import VIDEOS, pair_clips, stem
from cospeech.errors import CospeechError, MediaError, OptionError, OutputError
from cospeech.options import Options
from cospeech.outputs import Outputs
from cospeech.speech.voices import stock_voices
from cospeech.voice_names import as_name

MAX_VIDEOS = 10_000
# Spreadsheets are read as manifests only to be told to save as CSV.
MANIFESTS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
DUB = ".dub.mp4"
SWITCH = {"yes": "on", "y": "on", "1": "on", "no": "off", "n": "off", "0": "off"}


@dataclass(frozen=True)
class Order:
    name: str  # as the user knows it
    video: Path
    output: Path
    options: Options = field(default_factory=Options)
    fault: str | None = None  # why it cannot be submitted


def is_batch(source: Path) -> bool:
    return os.path.isdir(source) or source.suffix.lower() in MANIFESTS  # noqa: PTH112


def find_orders(source: Path, options: Options, output: Path | None) -> list[Order]:
    """For a batch, ``output`` is a folder, and ``options`` fill what a manifest leaves empty."""
    if not is_batch(source):
        return [Order(str(source), source, output or source.with_suffix(DUB), options)]
    if output and (output.suffix.lower() == ".mp4" or os.path.isfile(output)):  # noqa: PTH113
        raise OutputError(f"{source} gives many dubs, and {output} is one file. Name a folder.")
    if options.save_voice:
        raise OptionError(
            f"{source} gives many dubs, and --save-voice names one voice. Submit one video, or "
            "give a manifest a save_voice column."
        )
    if source.is_dir():
        orders = _of_folder(source, options, output or source)
    else:
        orders = _of_manifest(source, options, output)
    return _guarded(orders, source)


def _of_folder(folder: Path, options: Options, output: Path) -> list[Order]:
    if options.script:
        raise OptionError(
            "a folder's scripts are paired with its videos by name. Leave --script out, or list "
            "the videos in a manifest."
        )
    others = []

    def videos() -> Iterator[Path]:
        for path in walk(folder):
            if path.suffix.lower() not in VIDEOS:
                others.append(path)
            elif not path.name.endswith(DUB):
                yield path

    clips = pair_clips(folder, sorted(_limited(videos(), folder) + others))
    if not clips:
        raise MediaError(f"{folder} holds no videos. They must end in {', '.join(VIDEOS)}.")
    names = _Names()
    return [
        Order(
            one.name, one.video, names.new(output / one.name), replace(options, script=one.script)
        )
        for one in clips
    ]


def _of_manifest(manifest: Path, options: Options, output: Path | None) -> list[Order]:
    rows, folder = _limited(read_manifest(manifest), manifest), manifest.parent
    if not rows:
        raise ManifestError(f"the manifest {manifest} lists no videos. Add a line for each.")
    finder, names, outputs = Finder(folder), _Names(), {}
    for row in rows:
        if "output" in row.cells:
            name = row.cells["output"]
            name += "" if name.lower().endswith(VIDEOS) else ".mp4"
            outputs[row.line] = (output or folder) / as_path(name)
            if not names.claim(outputs[row.line]):
                raise ManifestError(
                    f"line {row.line} of {manifest} has the same output as an earlier line, "
                    f"{row.cells['output']}. Give each its own."
                )
    orders = []
    for row in rows:
        written = row.cells.get("video")
        video = finder.find(written or "video")
        out = outputs.get(row.line) or names.new(_mirrored(video, folder, output))
        order = Order(f"{written or 'a row'} (line {row.line})", video, out)
        try:
            orders.append(replace(order, options=_row_options(row, finder, options)))
        except CospeechError as error:
            orders.append(replace(order, fault=str(error)))
    return orders


def _row_options(row: Row, finder: Finder, defaults: Options) -> Options:
    if "video" not in row.cells:
        raise ManifestError("it names no video. Fill that cell, or remove the line.")
    given: dict[str, Any] = vars(defaults).copy()
    for column in row.cells.keys() & given.keys():
        cell = row.cells[column]
        if column in ("script", "background"):
            given[column] = finder.find(cell)
        elif column == "voice":
            given[column] = _row_voice(cell, finder)
        else:
            given[column] = SWITCH.get(cell.lower(), cell) if column == "gestures" else cell
    return Options.parse(**given, remote=True)


def _row_voice(cell: str, finder: Finder) -> str | Path:
    """A name, unless it is a file beside the manifest and no voice known here has it."""
    name, path = as_name(cell), finder.find(cell)
    known = name and (name in stock_voices() or name in saved_voices.listed())
    return cell if known or (name and not os.path.isfile(path)) else path  # noqa: PTH113


def _mirrored(video: Path, folder: Path, output: Path | None) -> Path:
    """The video's place under ``output``, which it never leaves."""
    if output is None:
        return video
    inside = video.is_relative_to(folder) and ".." not in video.relative_to(folder).parts
    return output / (video.relative_to(folder) if inside else video.name)


def _limited[Item](items: Iterable[Item], source: Path) -> list[Item]:
    first = list(islice(items, MAX_VIDEOS + 1))
    if len(first) > MAX_VIDEOS:
        raise OptionError(f"{source} has over {MAX_VIDEOS:,} videos. Split it into batches.")
    return first


class _Names:
    """Outputs that differ even where letter case does not count."""

    def __init__(self) -> None:
        self.taken: set[str] = set()
        self.numbers: dict[str, Iterator[int]] = {}

    def claim(self, out: Path) -> bool:
        name = os.path.realpath(out).casefold()
        free = name not in self.taken
        self.taken.add(name)
        return free

    def new(self, video: Path) -> Path:
        """talk.dub.mp4, then talk.2.dub.mp4."""
        video = video.parent / (video.name or "video")
        out = video.with_suffix(DUB)
        while not self.claim(out):
            out = video.with_suffix(f".{next(self.numbers.setdefault(stem(video), count(2)))}{DUB}")
        return out


def _guarded(orders: list[Order], source: Path) -> list[Order]:
    """A dub guards its own inputs. In a batch it must also spare those of the others."""
    inputs = {source, *(path for order in orders for path in (order.video, *order.options.files))}
    real = {os.path.realpath(path): path for path in inputs}

    def guard(order: Order) -> Order:
        folder = Path(os.path.realpath(order.output.parent))
        for path in vars(Outputs.of(folder / order.output.name)).values():
            if str(path) in real:
                fault = f"its output would replace the input {real[str(path)]}; choose another name"
                return replace(order, fault=order.fault or fault)
        return order

    return list(map(guard, orders))
