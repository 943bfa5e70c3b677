"""The pretrained models: pinned by hash, fetched on first use, and offline afterwards."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cospeech.errors import ModelError
from cospeech.hub.cache import cache_dir, lacking, read_pins
from cospeech.hub.catalogue import MODELS, Model, is_repository, name_of

__all__ = ["Status", "cache_dir", "fetch", "is_cached", "name_of", "pull", "statuses", "version"]


@dataclass(frozen=True)
class Status:
    name: str
    purpose: str
    size_bytes: int
    licence: str
    cached: bool  # usable with no network


def fetch(name: str) -> Path:
    """A folder that holds the model's files, each checked against its hash."""
    model = _model(name)
    folder = _folder(model.name)
    if not (bad := lacking(model, folder)):
        return folder
    # The user chose this copy, so a bad one must not quietly turn into a download.
    if folder.parent != cache_dir():
        raise ModelError(
            f"{folder / bad[0].path} is missing or damaged. Copy it again, or unset "
            "COSPEECH_MODELS."
        )
    # Imported late, so that a run with its models in place loads no network code.
    from cospeech.hub.download import download

    download(model, folder)
    return folder


def version(name: str) -> str:
    return _model(name).version


def pull(names: Iterable[str] | None = None) -> None:
    """Gets models ahead of time: by default, all that a dub can need."""
    models = [_model(name) for name in names or ()]
    for model in models or [model for model in MODELS.values() if model.dubs]:
        fetch(model.name)


def is_cached(name: str) -> bool:
    folder = _folder(name)
    model = MODELS.get(name) or read_pins(folder)
    return model is not None and not lacking(model, folder)


def statuses() -> tuple[Status, ...]:
    others = filter(None, map(read_pins, sorted(cache_dir().glob("*--*"))))
    return tuple(
        Status(model.name, model.purpose, model.size_bytes, model.licence, is_cached(model.name))
        for model in (*MODELS.values(), *others)
    )


def _model(name: str) -> Model:
    """One from the catalogue, or any repository on the hub."""
    if model := MODELS.get(name_of(name)):
        return model
    if not is_repository(name):
        raise ModelError(
            f"There is no model named {name!r}. Choose from {', '.join(MODELS)}, or name a "
            "translator as the hub does: owner/model."
        )
    if model := read_pins(_folder(name)):
        return model
    from cospeech.hub.download import first_use

    return first_use(name, _folder(name))


def _folder(name: str) -> Path:
    name = name.replace("/", "--")
    if named := os.environ.get("COSPEECH_MODELS"):
        stand_in = Path(named).expanduser().absolute()
        if not stand_in.is_dir():
            raise ModelError(f"COSPEECH_MODELS names {named}, which is no folder. Correct it.")
        if (stand_in / name).is_dir():
            return stand_in / name
    return cache_dir() / name
