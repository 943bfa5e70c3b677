"""Dub a video so that the new speech follows the hands."""

from importlib import import_module
from typing import TYPE_CHECKING

from cospeech.errors import CospeechError

if TYPE_CHECKING:
    from cospeech.client import Client
    from cospeech.dubbing import Dub, dub
    from cospeech.editing import render
    from cospeech.folders import dub_folder

__all__ = ["Client", "CospeechError", "Dub", "dub", "dub_folder", "render"]

# Imported on first use, so that `cospeech --help` does not wait for the models' libraries.
_MODULES = {
    "Client": "client",
    "Dub": "dubbing",
    "dub": "dubbing",
    "dub_folder": "folders",
    "render": "editing",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'cospeech' has no attribute {name!r}")
    return getattr(import_module(f"cospeech.{_MODULES[name]}"), name)
