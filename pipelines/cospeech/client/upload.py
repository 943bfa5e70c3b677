"""What a request sends: its text fields, and its files, streamed."""

import hashlib
import json
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cospeech.client.connection import printable
from cospeech.errors import MediaError, OptionError
from cospeech.input_files import reading, sha256
from cospeech.language import language
from cospeech.options import Options
from cospeech.translation.sources import source_language

BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Part:
    field: str
    name: str
    path: Path
    size_bytes: int

    @classmethod
    def of(cls, field: str, path: Path, name: str | None = None) -> Self:
        with reading(path):
            facts = path.stat()
        if not stat.S_ISREG(facts.st_mode):
            raise MediaError(f"{path} is not a file. Give the path of a readable file.")
        name = os.fsencode(name or path.name).decode(errors="replace")
        return cls(field, name, path, facts.st_size)


@dataclass(frozen=True)
class Form:
    name: str  # for the progress bar and for messages
    fields: dict[str, str]
    parts: list[Part]

    @classmethod
    def of_dub(cls, video: Path, options: Options) -> Self:
        files = {"video": video, "script": options.script, "voice": options.voice}
        files |= {"background": options.background, "glossary": options.glossary}
        parts = [Part.of(field, path) for field, path in files.items() if isinstance(path, Path)]
        return cls(video.name, text_fields(options), parts)

    @property
    def size_bytes(self) -> int:
        return sum(part.size_bytes for part in self.parts)

    def key(self, salt: str) -> str:
        """The same for the same names, contents and options, wherever the files lie."""
        hashes = [(part.field, part.name, sha256(part.path)) for part in self.parts]
        return hashlib.sha256(json.dumps([salt, self.fields, hashes]).encode()).hexdigest()


class Reader:
    """A file for a multipart body. It is open only while read, so a body may have thousands."""

    def __init__(self, part: Part, advance: Callable[[int], None]) -> None:
        self.part, self.advance, self.at = part, advance, 0

    def tell(self) -> int:
        return self.at

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        at = offset + (self.part.size_bytes if whence == os.SEEK_END else 0)
        self.advance(at - self.at)
        self.at = at
        return at

    def read(self, _: int) -> bytes:
        with reading(self.part.path), self.part.path.open("rb") as file:
            if file.seek(0, os.SEEK_END) != self.part.size_bytes:
                raise MediaError(f"{self.part.path} is still changing. Submit it once it is whole.")
            file.seek(self.at)
            block = file.read(BLOCK_BYTES)
        self.seek(self.at + len(block))
        return block


def text_fields(options: Options) -> dict[str, str]:
    if options.model and options.model.lower().endswith(".safetensors"):
        raise OptionError(
            f"a server cannot use the file {options.model}. Name a version that "
            "`cospeech models list` shows, or none."
        )
    if options.translator and os.path.isdir(options.translator):  # noqa: PTH112
        raise OptionError(
            f"a server cannot use the folder {options.translator}. Name one of its translators, "
            "or leave --translator out."
        )
    fields = {
        "voice": options.voice if isinstance(options.voice, str) else None,
        "lang": options.lang and language(options.lang).code,
        "gestures": "on" if options.gestures else "off",
        "model": options.model and printable(options.model),
        "save_voice": options.save_voice,
        "from_lang": options.from_lang and source_language(options.from_lang),
        "translator": options.translator and printable(options.translator),
        "speakers": str(options.speakers or ""),
        "verify": "on" if options.verify else None,
    }
    return {name: value for name, value in fields.items() if value}
