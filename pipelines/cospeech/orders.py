"""The dubs that a batch asks for, whether it runs here or on a cluster."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from pathlib import Path

from cospeech.clips import VIDEOS, pair_clips, stem, walk
from cospeech.errors import MediaError, OptionError, OutputError
from cospeech.options import Options
from cospeech.outputs import Outputs

MAX_VIDEOS = 10_000
DUB = ".dub.mp4"


@dataclass(frozen=True)
class Order:
    name: str  # as the user knows it
    video: Path
    output: Path
    options: Options = field(default_factory=Options)
    fault: str | None = None  # why it cannot be dubbed


def check_batch(source: Path, options: Options, output: Path | None) -> None:
    if output and (output.suffix.lower() == ".mp4" or os.path.isfile(output)):  # noqa: PTH113
        raise OutputError(f"{source} gives many dubs, and {output} is one file. Name a folder.")
    if options.save_voice:
        raise OptionError(
            f"{source} gives many dubs, and --save-voice names one voice. Give one video, or "
            "submit a manifest with a save_voice column."
        )


def of_folder(folder: Path, options: Options, output: Path | None) -> list[Order]:
    """Every video but the dubs, each with its script, and its place mirrored under ``output``."""
    check_batch(folder, options, output)
    if options.script:
        raise OptionError(
            "a folder's scripts are paired with its videos by name. Leave --script out, or "
            "submit a manifest."
        )
    others = []

    def videos() -> Iterator[Path]:
        for path in walk(folder):
            if path.suffix.lower() not in VIDEOS:
                others.append(path)
            elif not path.name.endswith(DUB):
                yield path

    clips = pair_clips(folder, sorted(limited(videos(), folder) + others))
    if not clips:
        raise MediaError(f"{folder} holds no videos. They must end in {', '.join(VIDEOS)}.")
    names, output = Names(), output or folder
    orders = [
        Order(
            one.name, one.video, names.new(output / one.name), replace(options, script=one.script)
        )
        for one in clips
    ]
    return guarded(orders, folder)


def limited[Item](items: Iterable[Item], source: Path) -> list[Item]:
    first = list(islice(items, MAX_VIDEOS + 1))
    if len(first) > MAX_VIDEOS:
        raise OptionError(f"{source} has over {MAX_VIDEOS:,} videos. Split it into batches.")
    return first


class Names:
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


def guarded(orders: list[Order], source: Path) -> list[Order]:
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
