"""The prosody model: the one that ships, a file, or one from the registry.

Finding it needs no PyTorch, so a wrong name is refused before any work.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cospeech.prosody_model.file import ProsodyModel

NAME = "prosody"
SHIPPED = Path(__file__).parent / "weights.safetensors"


def locate(name: str | None) -> Path | None:
    """None is the shipped model, and "none" is no model."""
    if name is None:
        return SHIPPED
    if name.lower() == "none":
        return None
    if name.lower().endswith(".safetensors"):
        return Path(name).expanduser()
    from cospeech import registry

    return registry.resolve(name)


def load(name: str | None) -> ProsodyModel | None:
    from cospeech.prosody_model.file import read_model

    path = locate(name)
    return read_model(path) if path else None
