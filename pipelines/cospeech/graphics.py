"""The system's graphics libraries, which OpenCV and MediaPipe link even with no display."""

import ctypes
import sys

from cospeech.errors import ModelError


def require_libraries(*names: str) -> None:
    for name in names if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(name)
        except OSError as error:
            raise ModelError(
                f"Following the hands needs the system library {name}. "
                "Install it with: sudo apt-get install libegl1 libgles2 libgl1"
            ) from error
