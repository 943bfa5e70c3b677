"""The C library's ``stderr``, which LiteRT and MediaPipe log to with no setting to stop it."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _CStderr:
    """Python writes to the descriptor beneath, so muting hides no progress bar or traceback."""

    def __init__(self) -> None:
        libc = ctypes.CDLL(None)
        libc.fopen.restype = ctypes.c_void_p
        name = "__stderrp" if sys.platform == "darwin" else "stderr"
        self._stream = ctypes.c_void_p.in_dll(libc, name)
        self._loud, self._silent = self._stream.value, libc.fopen(b"/dev/null", b"w")
        self._lock = threading.Lock()
        self._mutes = 0

    @contextmanager
    def muted(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self._lock:
            self._mutes += change
            self._stream.value = self._silent if self._mutes else self._loud


muted = _CStderr().muted
