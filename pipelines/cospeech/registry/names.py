"""From what the user calls a model to its version. A mistyped name loads no MLflow."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from cospeech import registry
from cospeech.errors import OptionError

if TYPE_CHECKING:
    from cospeech.registry.versions import Version

_NAME = re.compile(r"(?:(?:models:/)?(?P<model>[\w.-]+)[/@]|@)?(?P<which>[\w-]+)", re.ASCII)


def listed(model: str) -> list[Version]:
    if not registry.exists():
        return []
    from cospeech.registry import store, versions

    with store.reaching():
        return versions.versions(store.connect(), model)


def lookup(name: str, model: str) -> Version:
    """`model` is the one meant when the name has only a number or an alias."""
    parts = _NAME.fullmatch(name.strip())
    known = listed(parts["model"] or model) if parts else []
    which = parts["which"].lower() if parts else ""
    for version in known:
        if which in (str(version.number), *map(str.lower, version.aliases)):
            return version
    if known and which == registry.CHAMPION:
        remedy = "`cospeech models promote` makes a version the champion."
    elif known:
        remedy = "`cospeech models list` shows the versions."
    else:
        remedy = "Give a .safetensors file, or a version that `cospeech train` has registered."
    raise OptionError(f"there is no model named {name!r}. {remedy}")


def weights(version: Version) -> Path:
    from cospeech.registry import store, versions

    with store.reaching():
        return versions.download(store.connect(), version)
