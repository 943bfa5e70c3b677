"""Neutral readings, kept from when the slots are set until each line is spoken."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from cospeech.speech.reading import Reading


@dataclass(frozen=True)
class Shelf:
    """On disk, because readings take 4 MB a minute. The folder must be private to the dub."""

    folder: Path

    def put(self, line_id: str, reading: Reading) -> None:
        self._path(line_id).write_bytes(pickle.dumps(reading))

    def take(self, line_id: str) -> Reading | None:
        """None for a line that an earlier, interrupted run read."""
        if not self._path(line_id).exists():
            return None
        reading: Reading = pickle.loads(self._path(line_id).read_bytes())
        self._path(line_id).unlink()
        return reading

    def _path(self, line_id: str) -> Path:
        return self.folder / f"{line_id}.reading"
