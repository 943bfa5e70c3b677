"""The finished pieces of a dub, kept until it succeeds so that an interrupted one can go on."""

import hashlib
import os
import pickle
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cospeech_models
from cospeech.errors import CospeechError, OutputError
from cospeech.hub import cache_dir
from cospeech.media.probe import Media
from cospeech.options import Options

KEPT_DAYS = 7


@dataclass(frozen=True)
class Journal:
    """It is a convenience: whatever cannot be kept or read is simply made again."""

    folder: Path | None = None  # None keeps nothing

    def once[Piece](self, name: str, make: Callable[[], Piece]) -> Piece:
        if not self.folder:
            return make()
        path = self.folder / name
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            piece: Piece = pickle.loads(path.read_bytes())
            return piece
        piece = make()
        with suppress(OSError):
            path.with_suffix(".part").write_bytes(pickle.dumps(piece))
            path.with_suffix(".part").replace(path)
        return piece


AFRESH = Journal()


@contextmanager
def journal(media: Media, options: Options, out: Path) -> Iterator[Journal]:
    """It outlasts the block only if that is interrupted, or cannot write its outputs."""
    folder = None
    with suppress(OSError):
        folder = _private_folder(_key(media, options, out))
    try:
        yield Journal(folder)
    except CospeechError as error:
        if folder and not isinstance(error, OutputError):
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if folder:
        shutil.rmtree(folder, ignore_errors=True)


def _key(media: Media, options: Options, out: Path) -> str:
    """It changes with any input, option, model or code. The package pins the hub's models."""
    packages = Path(__file__).parent, Path(cospeech_models.__file__).parent
    files = [path for one in packages for path in sorted(one.rglob("*.*")) if path.suffix != ".pyc"]
    files += [*options.files, *(Path(one) for one in (options.model, options.translator) if one)]
    states = [(one.st_size, one.st_ctime_ns) for one in map(os.stat, filter(os.path.exists, files))]
    asked = media.sha256, media.path.name, options, out.resolve(), states
    return hashlib.sha256(ascii(asked).encode()).hexdigest()[:32]


def _private_folder(key: str) -> Path | None:
    """None unless it is the user's alone, since reading a pickle trusts whoever wrote it."""
    root = cache_dir() / f"unfinished-{os.getuid()}"
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = root.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        return None
    for earlier in root.iterdir():
        if earlier.name != key and time.time() - earlier.stat().st_mtime > KEPT_DAYS * 86_400:
            shutil.rmtree(earlier, ignore_errors=True)
    (root / key).mkdir(exist_ok=True)
    return root / key
