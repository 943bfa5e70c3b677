"""The file that a manifest means, when it was written on another kind of machine."""

import os
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path


class Finder:
    """Windows and macOS ignore letter case, and macOS stores accents apart from their letters."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._listing = cache(_listing)

    def find(self, written: str) -> Path:
        """A name that fits no file, or several, stays as written, and is then reported missing."""
        if os.path.lexists(path := self.folder / written):
            return path
        path = self.folder
        for name in as_path(written).parts:
            alike = self._listing(path).get(_folded(name), [])
            path /= alike[0] if len(alike) == 1 else name
        return path


def as_path(written: str) -> Path:
    return Path(os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111 (Path's can raise)


def _listing(folder: Path) -> dict[str, list[str]]:
    names = defaultdict(list)
    with suppress(OSError):
        for path in folder.iterdir():
            names[_folded(path.name)].append(path.name)
    return names


def _folded(name: str) -> str:
    """NFKC also makes a plain space of the no-break one that a pasted name may have."""
    return unicodedata.normalize("NFKC", name).casefold()
