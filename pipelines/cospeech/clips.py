"""A folder of videos, each paired with the script of the same name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cospeech.errors import MediaError

VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".ts", ".mts", ".m2ts", ".avi", ".mpg")
SCRIPTS = (".srt", ".vtt", ".ass", ".ssa", ".txt")
# Downloaders name captions after their language, as in talk.en-US.vtt.
_LANGUAGE = re.compile(r"\.[a-z]{2}(-[a-z\d]+)*$")


@dataclass(frozen=True)
class Clip:
    name: str  # a relative path, which also names its dubs
    video: Path
    script: Path | None  # None transcribes the original words
    apexes_s: tuple[float, ...] | None = None  # None measures them


def find_clips(folder: Path, output: Path) -> list[Clip]:
    """Every video under the folder but the dubs in ``output``, with the script of the same name."""
    if not (clips := pair_clips(folder, list_files(folder, output))):
        raise MediaError(f"{folder} holds no videos. They must end in {', '.join(VIDEOS)}.")
    return clips


def list_files(folder: Path, output: Path) -> list[Path]:
    if not folder.is_dir():
        raise MediaError(f"{folder} is not a folder. Give one that holds videos and scripts.")
    dubs = output.resolve() / "dubs"
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and dubs not in path.resolve().parents
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def walk(folder: Path) -> Iterator[Path]:
    """All but the hidden files, one at a time, so that a huge folder can be refused early."""

    def refuse(error: OSError) -> None:
        raise MediaError(f"cannot read the folder {error.filename} ({error.strerror}).")

    for parent, folders, files in folder.walk(on_error=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (parent / name for name in files if not name.startswith("."))


def by_stem(files: Sequence[Path], suffixes: Sequence[str]) -> dict[str, Path]:
    """The files of these kinds by their ``stem``. Of two with one stem, the earlier kind wins."""
    return {
        stem(path): path
        for suffix in reversed(suffixes)
        for path in files
        if path.suffix.lower() == suffix
    }


def stem(path: Path) -> str:
    return str(path.with_suffix("")).casefold()


def pair_clips(folder: Path, files: Sequence[Path]) -> list[Clip]:
    scripts = by_stem(files, SCRIPTS)
    for name in sorted(scripts, key=lambda name: not re.search(r"\.en(-[^.]+)?$", name)):
        scripts.setdefault(_LANGUAGE.sub("", name), scripts[name])
    return [
        Clip(str(path.relative_to(folder)), path, scripts.get(stem(path)))
        for path in files
        if path.suffix.lower() in VIDEOS
    ]
