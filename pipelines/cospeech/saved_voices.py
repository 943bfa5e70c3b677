"""The user's saved voices: one file each, which only they can read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from cospeech.errors import VoiceError
from cospeech.plan import MatchedVoice
from cospeech.voice_files import SUFFIX
from cospeech.voice_names import as_name, own_name


def folder() -> Path:
    named = os.environ.get("COSPEECH_VOICES")
    return Path(named).expanduser().absolute() if named else user_data_path("cospeech") / "voices"


def listed() -> dict[str, Path]:
    """By name. A file that was copied in may be spelt in capitals."""
    paths = sorted(folder().glob(f"*{SUFFIX}", case_sensitive=False))
    return {name: path for path in paths if (name := as_name(path.name[: -len(SUFFIX)]))}


def check_free(name: str, replace: bool = False) -> None:
    """Refuse now what ``save`` would refuse after the work."""
    if not replace and own_name(name) in listed():
        raise _taken(name)
    with _draft():
        pass


def save(name: str, voice: MatchedVoice, replace: bool = False) -> Path:
    name = own_name(name)
    path = listed().get(name, folder() / f"{name}{SUFFIX}")
    with _draft() as draft:
        with draft.open("w", encoding="utf-8") as file:
            print(voice.model_dump_json(), file=file, flush=True)
            os.fsync(file.fileno())
        try:
            path.hardlink_to(draft)  # unlike a rename, it never takes another's place
        except OSError:  # the name is taken, or the file system has no links
            if not replace and os.path.lexists(path):
                raise _taken(name) from None
            draft.replace(path)
    return path


def remove(name: str) -> None:
    if not (path := listed().get(own_name(name))):
        raise VoiceError(f"no saved voice is named {name}. `cospeech voices` lists them.")
    with _changing():
        path.unlink(missing_ok=True)


@contextmanager
def _draft() -> Iterator[Path]:
    with _changing():
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(prefix=".", dir=folder(), delete_on_close=False) as file:
            yield Path(file.name)


@contextmanager
def _changing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise VoiceError(
            f"cannot write in {folder()} ({error.strerror}). Set COSPEECH_VOICES to another folder."
        ) from None


def _taken(name: str) -> VoiceError:
    return VoiceError(
        f"a voice named {name} is saved already. Choose another name, or first run "
        f"`cospeech voices remove {name}`."
    )
