"""From a video, a folder or a manifest to the dubs that it asks for."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from cospeech import saved_voices
from cospeech.client.manifest import ManifestError, Row, read_manifest
from cospeech.client.paths import Finder, as_path
from cospeech.clips import VIDEOS
from cospeech.errors import CospeechError
from cospeech.options import Options
from cospeech.orders import DUB, Names, Order, check_batch, guarded, limited, of_folder
from cospeech.speech.voices import stock_voices
from cospeech.voice_names import as_name

# Spreadsheets are read as manifests only to be told to save as CSV.
MANIFESTS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
SWITCH = {"yes": "on", "y": "on", "1": "on", "no": "off", "n": "off", "0": "off"}


def is_batch(source: Path) -> bool:
    return os.path.isdir(source) or source.suffix.lower() in MANIFESTS  # noqa: PTH112


def find_orders(source: Path, options: Options, output: Path | None) -> list[Order]:
    """For a batch, ``output`` is a folder, and ``options`` fill what a manifest leaves empty."""
    if not is_batch(source):
        return [Order(str(source), source, output or source.with_suffix(DUB), options)]
    if source.is_dir():
        return of_folder(source, options, output)
    check_batch(source, options, output)
    return guarded(_of_manifest(source, options, output), source)


def _of_manifest(manifest: Path, options: Options, output: Path | None) -> list[Order]:
    rows, folder = limited(read_manifest(manifest), manifest), manifest.parent
    if not rows:
        raise ManifestError(f"the manifest {manifest} lists no videos. Add a line for each.")
    finder, names, outputs = Finder(folder), Names(), {}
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
        if column in ("script", "background", "glossary"):
            given[column] = finder.find(cell)
        elif column == "voice":
            given[column] = _row_voice(cell, finder)
        else:
            is_switch = column in ("gestures", "verify")
            given[column] = SWITCH.get(cell.lower(), cell) if is_switch else cell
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
