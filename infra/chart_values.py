"""Writes the chart's values schema and its values table from the comments in values.yaml."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
VALUES = ROOT / "helm/cospeech/values.yaml"
SCHEMA = VALUES.with_name("values.schema.json")
TABLE = ROOT / "docs/kubernetes-values.md"

type Schema = dict[str, Any]

_TYPES = {bool: "boolean", int: "integer", str: "string", list: "array", dict: "object"}
_HEADING = """# The chart's values

[Kubernetes](kubernetes.md) says how to install the chart. Any other key is refused.
`python infra/chart_values.py` makes this page from `helm/cospeech/values.yaml`.

| Value | Default | Meaning |
| --- | --- | --- |
"""


def _closed(properties: Schema, required: bool = True) -> Schema:
    keys = {"required": list(properties)} if required else {}
    return {"type": "object", "additionalProperties": False, **keys, "properties": properties}


_QUANTITY = {"type": "string", "pattern": r"^\d+(\.\d+)?([MGT]i?)$"}
_CORES = {"type": ["string", "number"], "pattern": r"^\d+(m|\.\d+)?$", "exclusiveMinimum": 0}
_AMOUNTS = {"$ref": "#/$defs/amounts"}
_FUSIONS = ["moe", "hierarchical", "speech", "video", "cross-attention", "concatenation"]

# What a comment after a value can name. It can also be a piece of schema itself.
KINDS: dict[str, Schema] = {
    "count": {"type": "integer", "minimum": 1},
    "positive": {"type": "number", "exclusiveMinimum": 0},
    "text": {"type": "string", "minLength": 1},
    "texts": {"type": "array", "items": {"type": "string"}},
    "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    "objects": {"type": "array", "items": {"type": "object"}},
    "quantity": _QUANTITY,
    "amounts": _closed({"cpu": _CORES, "memory": _QUANTITY, "ephemeral-storage": _QUANTITY}, False),
    "resources": _closed(dict.fromkeys(("requests", "limits"), _AMOUNTS)),
    "training-options": _closed(
        {
            "preset": {"enum": ["small", "paper"]},
            "fusion": {"enum": _FUSIONS},
            "motion": {"enum": ["keypoints", "crops"]},
            "alignment-weight": {"type": "number", "minimum": 0},
            "epochs": {"type": "integer", "minimum": 1},
            "seed": {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
        },
        required=False,
    ),
}


@dataclass(frozen=True)
class Value:
    name: str
    default: Any
    meaning: str
    schema: Schema | None  # None for a group
    parts: list[Value]


def read(text: str) -> list[Value]:
    lines = text.splitlines()
    latest: dict[str, Schema | None] = {}

    def group(node: yaml.MappingNode, defaults: dict[str, Any]) -> Iterator[Value]:
        for key, child in node.value:
            name, default, row = key.value, defaults[key.value], key.start_mark.line
            meaning = kind = ""
            if not node.flow_style:
                above = takewhile(lambda line: line.lstrip().startswith("#"), lines[:row][::-1])
                meaning = " ".join(line.lstrip(" #") for line in list(above)[::-1])
                kind = lines[row].partition(" # ")[2]
            if isinstance(default, dict) and not kind and (meaning or not latest.get(name)):
                yield Value(name, default, meaning, None, list(group(child, default)))
                continue
            if meaning or kind or name not in latest:
                latest[name] = _narrowed(default, kind)
            yield Value(name, default, meaning, latest[name], [])

    return list(group(yaml.compose(text), yaml.safe_load(text)))


def _narrowed(default: Any, kind: str) -> Schema:
    if kind and not kind.startswith("{"):
        return {"$ref": f"#/$defs/{kind}"}
    return {"type": _TYPES[type(default)]} | (yaml.safe_load(kind) or {})


def _group_schema(values: list[Value]) -> Schema:
    return _closed({value.name: value.schema or _group_schema(value.parts) for value in values})


def schema(values: list[Value]) -> str:
    whole = _group_schema(values)
    whole["properties"]["global"] = {"type": "object"}  # Helm gives it to every subchart
    draft = "https://json-schema.org/draft/2020-12/schema"
    return json.dumps({"$schema": draft, **whole, "$defs": KINDS}, indent=1) + "\n"


def _rows(values: list[Value], prefix: str = "") -> Iterator[str]:
    """A group that has a description is one row."""
    for value in values:
        if value.parts and not value.meaning:
            yield from _rows(value.parts, f"{prefix}{value.name}.")
            continue
        listed = yaml.safe_dump(
            [value.default], default_flow_style=True, sort_keys=False, width=999
        )
        choices = ", ".join(f"`{one}`" for one in (value.schema or {}).get("enum", ()))
        meaning = (value.meaning or "As above.") + (f" One of {choices}." if choices else "")
        yield f"| `{prefix}{value.name}` | `{listed.strip()[1:-1]}` | {meaning} |\n"


def generated() -> dict[Path, str]:
    values = read(VALUES.read_text())
    return {SCHEMA: schema(values), TABLE: _HEADING + "".join(_rows(values))}


if __name__ == "__main__":
    for path, content in generated().items():
        path.write_text(content)
