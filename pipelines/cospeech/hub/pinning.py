"""Pinning a repository that is not in the catalogue, at the commit that it has when first used."""

import hashlib
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from pydantic import BaseModel, Field, ValidationError

from cospeech.hub.catalogue import File, Model, Repository
from cospeech.hub.sources import TIMEOUT, UnavailableError, endpoint, explained, from_hub

_SETTINGS = re.compile(
    r"(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens"
    r"|(target_)?vocab)\.json|(source|target)\.spm|(spiece|sentencepiece\.bpe)\.model"
)
# The first kind that the repository has. PyTorch reads the second without running any of it.
_WEIGHTS = (
    re.compile(r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?"),
    re.compile(r"pytorch_model(-\d+-of-\d+)?\.bin(\.index\.json)?"),
)


class _Stored(BaseModel):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class _Entry(BaseModel):
    rfilename: str
    size: int
    lfs: _Stored | None = None  # the hub gives only a large file's SHA-256


class _Listing(BaseModel):
    sha: str = Field(pattern="^[0-9a-f]{40}$")
    siblings: list[_Entry]
    tags: list[str] = []


def pin(name: str) -> Model:
    """Its weights, settings and tokenizer. Never its code."""
    listing = _listing(name)
    repository = Repository(name, listing.sha)
    settings, *kinds = (
        [entry for entry in listing.siblings if pattern.fullmatch(entry.rfilename)]
        for pattern in (_SETTINGS, *_WEIGHTS)
    )
    if not any(kinds):
        raise UnavailableError("its repository has no PyTorch weights")
    entries = settings + next(filter(None, kinds))
    files = tuple(File(one.rfilename, one.size, _sha256(repository, one)) for one in entries)
    licences = (tag.removeprefix("license:") for tag in listing.tags if tag.startswith("license:"))
    return Model(name, "translates", next(licences, "unknown"), files, repository, dubs=False)


def _listing(name: str) -> _Listing:
    url = f"{endpoint()}/api/models/{name}?blobs=true"
    try:
        with explained():
            answer = httpx2.get(url, follow_redirects=True, timeout=TIMEOUT).raise_for_status()
        return _Listing.model_validate_json(answer.content)
    except (httpx2.HTTPError, ValidationError) as error:
        raise UnavailableError("the hub does not list its files") from error


def _sha256(repository: Repository, entry: _Entry) -> str:
    if entry.lfs:
        return entry.lfs.sha256
    with TemporaryDirectory() as scratch:
        part = Path(scratch) / "part"
        from_hub(repository, File(entry.rfilename, entry.size, ""), part, lambda _: None)
        return hashlib.sha256(part.read_bytes()).hexdigest()
