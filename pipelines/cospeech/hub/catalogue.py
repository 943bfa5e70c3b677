"""Every model that cospeech uses: where it comes from, and the hash of each file."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Literal


@dataclass(frozen=True)
class File:
    path: str  # inside the model's folder, and inside its hub repository
    size_bytes: int
    sha256: str


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str


@dataclass(frozen=True)
class Package:
    """A release by the model's own maker. Only its data is taken; it is never installed."""

    client: Literal["pip", "npm"]
    release: str  # as the client spells it
    members: Mapping[str, str] = field(default_factory=dict)  # our path to the wheel's


@dataclass(frozen=True)
class Model:
    name: str
    purpose: str
    licence: str
    files: tuple[File, ...]
    repository: Repository | None = None
    package: Package | None = None
    dubs: bool = True  # whether `dub` can need it

    @property
    def size_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)

    @cached_property
    def version(self) -> str:
        """Depends on the contents alone, so it is the same whichever source gave them."""
        hashes = "".join(file.sha256 for file in self.files)
        return hashlib.sha256(hashes.encode()).hexdigest()[:12]


def _pinned(name: str) -> tuple[File, ...]:
    rows = (row.split() for row in (files("cospeech.hub") / "pins.txt").read_text().splitlines())
    return tuple(File(path, int(size), sha256) for of, path, size, sha256 in rows if of == name)


_KOKORO = Repository(
    "onnx-community/Kokoro-82M-v1.0-ONNX", "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
)

MODELS = {
    model.name: model
    for model in (
        Model("kokoro", "speaks the script", "Apache-2.0", _pinned("kokoro"), _KOKORO),
        Model(
            "voices",
            "Kokoro's stock voices",
            "Apache-2.0",
            _pinned("voices"),
            _KOKORO,
            Package("npm", "kokoro-js@1.2.1"),
        ),
        Model(
            "pose",
            "follows the speaker's hands",
            "Apache-2.0",
            _pinned("pose"),
            package=Package("pip", "mediapipe==0.10.21"),
        ),
        Model(
            "vad",
            "finds the original speech",
            "MIT",
            _pinned("vad"),
            package=Package(
                "pip",
                "silero-vad==6.3",
                {"vad.safetensors": "silero_vad/data/silero_vad_16k.safetensors"},
            ),
        ),
        Model(
            "speaker",
            "compares voices",
            "Apache-2.0",
            _pinned("speaker"),
            package=Package(
                "pip", "resemblyzer==0.1.4", {"speaker.pt": "resemblyzer/pretrained.pt"}
            ),
        ),
        Model(
            "watermark",
            "marks speech in a matched voice",
            "MIT",
            _pinned("watermark"),
            package=Package(
                "pip",
                "resemble-perth==1.0.1",
                {"perth.pt": "perth/perth_net/pretrained/implicit/perth_net_250000.pth.tar"},
            ),
        ),
        Model(
            "whisper-base",
            "transcribes a video that has no script",
            "Apache-2.0",
            _pinned("whisper-base"),
            Repository("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
        ),
        Model(
            "whisper-small",
            "a second judge of word errors",
            "Apache-2.0",
            _pinned("whisper-small"),
            Repository("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d"),
            dubs=False,
        ),
        Model(
            "t5-small",
            "translates English into French, if no better model can be had",
            "Apache-2.0",
            _pinned("t5-small"),
            Repository("google-t5/t5-small", "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"),
            dubs=False,
        ),
        Model(
            "bert",
            "gives the study its sentence vectors",
            "Apache-2.0",
            _pinned("bert"),
            Repository("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594"),
            dubs=False,
        ),
        Model(
            "wav2vec2",
            "finds when each word of a script is said",
            "Apache-2.0",
            _pinned("wav2vec2"),
            Repository("facebook/wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"),
            dubs=False,
        ),
        Model(
            "mos",
            "judges the quality of speech",
            "MIT",
            _pinned("mos"),
            package=Package(
                "pip", "distillmos==0.9.1", {"mos.pt": "distillmos/weights/distill_mos_v7.pt"}
            ),
            dubs=False,
        ),
    )
}


def is_repository(name: str) -> bool:
    """Whether it has the form of a name on the hub, ``owner/model``."""
    return bool(re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", name, re.ASCII))


def name_of(name: str) -> str:
    """The catalogue's name for a repository that it pins; any other name as it is."""
    pinned = (one for one in MODELS.values() if one.repository and one.repository.name == name)
    return next((model.name for model in pinned), name)
