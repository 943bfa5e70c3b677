"""Opening a secret address. Every user of a machine can read a browser's command line."""

import os
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

SIGNS_OF_A_BROWSER = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


@contextmanager
def opened(address: str) -> Iterator[None]:
    """The browser is given a file that leads there, in a folder that only this user can enter."""
    with TemporaryDirectory(prefix="cospeech-") as folder:
        page = Path(folder) / "review.html"
        page.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">'
            f'<a href="{address}">Open the review</a>'
        )
        # With no display, Python would start a text browser in this terminal.
        if sys.platform == "darwin" or any(map(os.environ.get, SIGNS_OF_A_BROWSER)):
            Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield
