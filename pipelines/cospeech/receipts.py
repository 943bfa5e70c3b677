"""A hidden file beside a batch's dub, by which a later run tells what it may skip or replace."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from cospeech.input_files import sha256
from cospeech.language import language
from cospeech.options import Options
from cospeech.outputs import Outputs
from cospeech.plan import Plan

type Asked = dict[str, str | None]  # each option's value, or the hash of its file


class Receipt(BaseModel):
    asked: Asked
    hashes: list[str]  # of what an edit changes


def asked_of(options: Options) -> Asked:
    options = replace(options, lang=options.lang and language(options.lang).code)
    return {
        name: sha256(value) if isinstance(value, Path) else None if value is None else str(value)
        for name, value in vars(options).items()
    }


def write_receipt(outputs: Outputs, asked: Asked) -> None:
    receipt = Receipt(asked=asked, hashes=list(map(sha256, _editable(outputs))))
    with suppress(OSError):  # without it, the dub is only never replaced
        _place(outputs).write_text(receipt.model_dump_json(), encoding="utf-8")


def read_receipt(outputs: Outputs) -> Receipt | None:
    with suppress(OSError, ValueError):
        return Receipt.model_validate_json(_place(outputs).read_bytes())
    return None


def read_plan(outputs: Outputs) -> Plan | None:
    with suppress(OSError, ValueError):
        return Plan.model_validate_json(outputs.plan.read_bytes())
    return None


def remains(outputs: Outputs) -> list[Path]:
    """The files that could hold someone's edits."""
    return list(filter(os.path.lexists, _editable(outputs)))


def is_edited(outputs: Outputs, receipt: Receipt) -> bool:
    return any(sha256(path) not in receipt.hashes for path in remains(outputs))


def _editable(outputs: Outputs) -> tuple[Path, ...]:
    return outputs.video, outputs.plan, outputs.subtitles


def _place(outputs: Outputs) -> Path:
    return outputs.video.with_name(f".{outputs.video.stem}.json")
