"""The trained models that jobs run with.

A job's version is loaded once to prove it, and copied to the bucket under its hash. Replicas read
it from there, so they need neither MLflow nor a restart, and the job outlives the registry's copy.
"""

import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from cospeech import gesture_lm, prosody_model, registry
from cospeech.errors import ModelError
from cospeech.prosody_model.file import ProsodyModel, read_model
from cospeech.registry import names
from cospeech_services.database.counters import Counts
from cospeech_services.database.tables import serving
from cospeech_services.logs import log
from cospeech_services.scratch import scratch
from cospeech_services.servers import Servers
from cospeech_services.servers.outage import cause

type _Reader = Callable[[Path], ProsodyModel | gesture_lm.GestureLm]

_KINDS: dict[str, tuple[str, Path, _Reader]] = {
    prosody_model.NAME: (registry.SPEECH, prosody_model.SHIPPED, read_model),
    gesture_lm.NAME: (registry.LM, gesture_lm.SHIPPED, gesture_lm.read),
}


def pin(servers: Servers, kind: str, asked: str | None, counts: Counts) -> str | None:
    """The version that was asked for, else the champion's, else the shipped model's."""
    model, shipped, read = _KINDS[kind]
    if asked == "none":
        return None
    if asked:
        return _publish(servers, names.weights(names.lookup(asked, model)), read)
    with servers.database.connect() as connection:
        last = connection.scalar(select(serving.c.version).filter_by(model=model))
    try:
        holder = next(
            (one for one in names.listed(model) if registry.CHAMPION in one.aliases), None
        )
        version = _publish(servers, names.weights(holder) if holder else shipped, read)
    except ModelError as error:
        log.error("the champion cannot be loaded", extra={"model": model, "cause": cause(error)})
        counts.add("model_load_failures")
        version = last or _publish(servers, shipped, read)
    if version != last:
        stored = insert(serving).values(model=model, version=version)
        stored = stored.on_conflict_do_update(index_elements=["model"], set_={"version": version})
        with servers.database.begin() as connection:
            connection.execute(stored)
    return version


@lru_cache(4)
def prosody(servers: Servers, version: str) -> ProsodyModel:
    return _load(servers, version, read_model)


@lru_cache(4)
def language_model(servers: Servers, version: str) -> gesture_lm.GestureLm:
    return _load(servers, version, gesture_lm.read)


def _publish(servers: Servers, path: Path, read: _Reader) -> str:
    version = _prove(path, read)
    if not servers.bucket.has(_key(version)):
        servers.bucket.put(_key(version), path.read_bytes())
    return version


@lru_cache(64)
def _prove(path: Path, read: _Reader) -> str:
    """A registered file is named for its hash, so what loaded once will load again."""
    try:
        return read(path).version
    except Exception as error:
        why = str(error).removeprefix(f"{path} ").partition(". ")[0]
        raise ModelError(f"the model {path.stem[:12]} cannot be loaded: {why}.") from error


def _load[Model](servers: Servers, version: str, read: Callable[[Path], Model]) -> Model:
    with tempfile.TemporaryDirectory(dir=scratch()) as folder:
        return read(servers.bucket.download(_key(version), Path(folder) / version))


def _key(version: str) -> str:
    return f"models/{version}.safetensors"
