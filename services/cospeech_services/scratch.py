"""A process's own folder for copies of media and models."""

import atexit
import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock


@cache
def scratch() -> Path:
    """It is locked for as long as its process lives. Those of killed processes are removed."""
    parent = Path(tempfile.gettempdir())
    prefix = f"cospeech-scratch-{os.getuid()}-"
    with FileLock(parent / f".{prefix}lock"):
        for folder in parent.glob(f"{prefix}*"):
            with suppress(OSError):
                os.close(_lock(folder))
                shutil.rmtree(folder)
        own = Path(tempfile.mkdtemp(prefix=prefix))
        _lock(own)
    atexit.register(shutil.rmtree, own, ignore_errors=True)
    return own


def _lock(folder: Path) -> int:
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(handle)
        raise
    return handle
