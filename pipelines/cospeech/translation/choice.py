"""Which model translates a pair of languages."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cospeech import hub
from cospeech.errors import ModelError, OptionError
from cospeech.hub.catalogue import is_repository

M2M100, MADLAD, T5 = "facebook/m2m100_418M", "google/madlad400-3b-mt", "t5-small"
_OPUS = "Helsinki-NLP/opus-mt-"
# The sources that each language has an OPUS-MT model for. With Hindi, M2M100 is the default.
_OPUS_SOURCES = {
    "en": "ar da de es fr it nl pl ru sv tr vi zh",
    "es": "de en fr it",
    "fr": "de en es it",
    "it": "de en es",
}
_OPUS_OTHERS = {("en", "pt"): "tc-big-en-pt", ("pt", "en"): "ROMANCE-en"}
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")


@dataclass(frozen=True)
class Chosen:
    name: str
    folder: Path
    version: str
    passed_over: tuple[str, ...] = ()  # better defaults, which could not be downloaded


def defaults(source: str, target: str) -> list[str]:
    """The best first."""
    from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

    names = []
    if source in _OPUS_SOURCES.get(target, "").split():
        names.append(f"{_OPUS}{source}-{target}")
    if other := _OPUS_OTHERS.get((source, target)):
        names.append(_OPUS + other)
    names.append(M2M100 if source in FAIRSEQ_LANGUAGE_CODES["m2m100"] else MADLAD)
    return [*names, T5] if (source, target) == ("en", "fr") else names


def check_translator(named: str, pair: tuple[str, str] | None) -> None:
    """Refuses what can be told with no download. ``pair`` is None until the video is heard."""
    if _is_folder(named):
        if not any(any(Path(named).glob(pattern)) for pattern in _WEIGHTS):
            raise OptionError(f"the folder {named} has no model's weights. Check --translator.")
        _check_folder(named, Path(named), pair)
    elif not is_repository(named) and named != T5:
        raise OptionError(
            f"the translator {named!r} is neither a folder nor a model's name. "
            f"Give a folder, or a name such as {M2M100}."
        )
    elif pair and hub.name_of(named) == T5 and pair != ("en", "fr"):
        raise unsupported(named, *pair)
    elif pair and (opus := re.fullmatch(_OPUS + r"(?:tc-big-)?(\w+)-(\w+)", named)):
        _check_codes(named, opus.groups(), pair)


def choose(source: str, target: str, named: str | None) -> Chosen:
    """The model, on this machine."""
    if named:
        check_translator(named, (source, target))
        if _is_folder(named):
            return Chosen(Path(named).resolve().name, Path(named), _version(Path(named)))
        chosen = _fetched(named)
        _check_folder(named, chosen.folder, (source, target))
        return chosen
    names, errors = defaults(source, target), list[ModelError]()
    if names == [MADLAD]:
        raise OptionError(
            f"the words seem to be in {source!r}, which only a model of 12 GB can translate. Ask "
            f"for it with --translator {MADLAD}, or name their language with --from."
        )
    for at, name in enumerate(names):
        refusal = hub.cache_dir() / ".refused" / name.replace("/", "--")
        # Once a stand-in is cached, a dub does not ask the hub again.
        if refusal.exists() and not hub.is_cached(name) and any(map(hub.is_cached, names[at:])):
            continue
        try:
            return _fetched(name, tuple(names[:at]))
        except ModelError as error:
            errors.append(error)
            with suppress(OSError):
                refusal.parent.mkdir(parents=True, exist_ok=True)
                refusal.touch()
    raise ModelError(
        f"the words are in {source!r}, and no model can translate them into {target!r}. "
        f"{errors[0]} If they need no translation, add --from {target}."
    )


def unsupported(name: str, source: str, target: str) -> OptionError:
    return OptionError(
        f"{name} cannot translate {source!r} into {target!r}. Leave out --translator, or name "
        "a model for that pair."
    )


def settings(folder: Path, name: str = "config.json") -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(found := json.loads((folder / name).read_bytes()), dict):
            return found
    return {}


def _is_folder(named: str) -> bool:
    # Not Path's test, which raises for a name that is too long.
    return os.path.isdir(named)  # noqa: PTH112


def _fetched(name: str, passed_over: tuple[str, ...] = ()) -> Chosen:
    name = hub.name_of(name)
    return Chosen(name, hub.fetch(name), hub.version(name), passed_over)


def _check_folder(name: str, folder: Path, pair: tuple[str, str] | None) -> None:
    config, tokenizer = settings(folder), settings(folder, "tokenizer_config.json")
    if config.get("model_type") not in ("marian", "m2m_100", "t5"):
        raise OptionError(
            f"{name} is not a translation model that cospeech can run. "
            "Name a Marian, M2M100, MADLAD-400 or T5 model."
        )
    if not pair:
        return
    tasks = config.get("task_specific_params")
    if config["model_type"] == "marian":
        _check_codes(name, (tokenizer.get("source_lang"), tokenizer.get("target_lang")), pair)
    elif (
        config["model_type"] == "t5" and tasks and "translation_{}_to_{}".format(*pair) not in tasks
    ):
        raise unsupported(name, *pair)


def _check_codes(name: str, codes: tuple[Any, ...], pair: tuple[str, str]) -> None:
    """A longer code may stand for a family of languages, so it settles nothing."""
    if any(len(str(code)) == 2 and code != ours for code, ours in zip(codes, pair, strict=True)):
        raise unsupported(name, *pair)


def _version(folder: Path) -> str:
    hashes = hashlib.sha256()
    for path in sorted(path for pattern in _WEIGHTS for path in folder.glob(pattern)):
        with path.open("rb") as weights:
            hashes.update(hashlib.file_digest(weights, "sha256").digest())
    return hashes.hexdigest()[:12]
