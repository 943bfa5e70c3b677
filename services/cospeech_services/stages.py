"""The stages by name, and the lanes that keep long work out of the way of short."""

from typing import Literal, get_args

type Lane = Literal["short", "long"]
ServeStage = Literal["pose", "tokenize", "score", "style", "speak"]

STAGES: tuple[str, ...] = ("ingest", *get_args(ServeStage), "assemble", "gate")
GPU_STAGES = ("ingest", "style", "speak", "gate")
# One piece of these covers a whole video, so it can take an hour. Chunks and lines take seconds.
WHOLE_VIDEO = ("ingest", "tokenize", "score", "assemble")

PROBE, BEGIN, SCRIPT = range(3)  # ingest's pieces
MEASURE, CROWN = range(2)  # the gate's


def lanes(stage: str) -> tuple[Lane, ...]:
    return ("short", "long") if stage in WHOLE_VIDEO else ("short",)
