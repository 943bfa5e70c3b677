"""The files that a dub writes, which appear together or not at all."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from cospeech.errors import OutputError
from cospeech.staging import check_is_file, staged_files, writing

SCENE = "scene.npz"
PART_RATE_HZ = 24_000
PART_TAG = "Synthetic speech by cospeech"


@dataclass(frozen=True)
class Outputs:
    video: Path
    plan: Path
    parts: Path
    subtitles: Path
    report: Path

    @classmethod
    def of(cls, out: Path) -> Self:
        return cls(out, *map(out.with_suffix, (".plan.json", ".parts", ".vtt", ".html")))

    @property
    def scene(self) -> Path:
        """What ``render`` needs of the video, so that it is not watched again."""
        return self.parts / SCENE

    def part(self, line_id: str) -> Path:
        return self.parts / f"{line_id}.flac"


def write_part(path: Path, samples: np.ndarray) -> None:
    path.write_bytes(as_part(samples))


def as_part(samples: np.ndarray) -> bytes:
    """A line's mono float32 audio as 24-bit FLAC."""
    # Through memory, because libsndfile does not say when the disk is full.
    flac = io.BytesIO()
    with soundfile.SoundFile(flac, "w", PART_RATE_HZ, 1, "PCM_24", format="FLAC") as file:
        file.comment = PART_TAG
        file.write(samples)
    return flac.getvalue()


@contextmanager
def staged(out: Path, inputs: Sequence[Path]) -> Iterator[Outputs]:
    """Outputs in a hidden folder beside ``out``, moved into place if the block succeeds."""
    if out.suffix.lower() != ".mp4":
        raise OutputError(f"the output {out} is not an MP4; give a name that ends in .mp4")
    final = Outputs.of(out)

    def check_replaceable(path: Path) -> None:
        if path != final.parts.resolve():
            check_is_file(path)
        elif not path.is_dir() or not all(map(_is_part, path.iterdir())):
            raise OutputError(
                f"{final.parts} holds something that cospeech did not write; "
                "move it or choose another name"
            )

    with staged_files(astuple(final), inputs, check_replaceable) as stage:
        draft = Outputs.of(stage / out.name)
        with writing(out):
            draft.parts.mkdir()
        yield draft


def _is_part(path: Path) -> bool:
    if path.name in (SCENE, ".DS_Store"):  # the second is left by looking at the folder on a Mac
        return True
    if path.suffix != ".flac" or not path.is_file():
        return False
    with path.open("rb") as file:
        return PART_TAG.encode() in file.read(1024)
