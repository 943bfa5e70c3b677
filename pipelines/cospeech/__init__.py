"""Dub a video so that the new speech follows the hands."""

from typing import TYPE_CHECKING

from cospeech.errors import CospeechError

if TYPE_CHECKING:
    from cospeech.client import Client
    from cospeech.dubbing import Dub, dub

__all__ = ["Client", "CospeechError", "Dub", "dub"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `cospeech --help` does not wait for the models' libraries.
    if name in ("Dub", "dub"):
        from cospeech import dubbing

        return getattr(dubbing, name)
    if name == "Client":
        from cospeech.client import Client

        return Client
    raise AttributeError(f"module 'cospeech' has no attribute {name!r}")
