"""What the verbs that talk to a cluster share."""

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cospeech.client import Client

BRIEF_S = 15  # how long a quick question waits for a server that is away


def is_named() -> bool:
    return bool(os.environ.get("COSPEECH_URL", "").strip())


def connect(patient: bool = False) -> Client:
    from cospeech.client import Client

    return Client() if patient else Client(patience_s=BRIEF_S)


def say(text: str, err: bool = False) -> None:
    """One line of names and messages that others wrote."""
    from cospeech.client.connection import printable

    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    # Not typer.echo, which would write underneath a progress bar and be drawn over.
    print(printable(text).encode(encoding, "replace").decode(encoding), file=stream, flush=True)
