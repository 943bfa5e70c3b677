"""Which work follows which. It is pure, and is run under the job's lock, so each join fires once.

probe, begin ─┬─ script ──────────────────────┬─ style ── speak ─┬─ assemble
              └─ pose ──┬─ tokenize ── score ─┘  (each line)     │
               (each chunk)
"""

from collections.abc import Mapping
from typing import NamedTuple

from cospeech.prosody_model import NAME as PROSODY
from cospeech_services.records import Facts
from cospeech_services.stages import BEGIN, CROWN, MEASURE, PROBE, SCRIPT

type Progress = dict[str, tuple[int, int]]  # how many pieces are done, and of how many


class Step(NamedTuple):
    progress: Progress
    work: dict[str, range]  # the pieces that can start now, by stage
    finished: bool


def first(kind: str) -> Step:
    if kind == "promotion":
        return Step({"gate": (0, 2)}, {}, False)
    return Step({"ingest": (0, 3)}, {"ingest": _only(PROBE)}, False)


def admitted(kind: str) -> dict[str, range]:
    return {"gate": _only(MEASURE)} if kind == "promotion" else {"ingest": _only(BEGIN)}


def after(stage: str, piece: int, before: Mapping[str, tuple[int, int]], facts: Facts) -> Step:
    progress = {name: (done + (name == stage), total) for name, (done, total) in before.items()}
    work: dict[str, range] = {}

    def whole(name: str) -> bool:
        return name in progress and progress[name][0] == progress[name][1]

    def start(name: str, count: int = 1) -> None:
        progress[name], work[name] = (0, count), range(count)

    match stage:
        case "ingest" if piece == BEGIN:
            work["ingest"] = _only(SCRIPT)
            if facts.tracked:
                start("score")
            elif facts.extractor:
                start("pose", facts.chunks)
        case "pose" if whole("pose"):
            start("tokenize")
        case "tokenize":
            start("score")
        case "ingest" | "score" if whole("ingest") and (whole("score") or not facts.extractor):
            progress["speak"] = (0, facts.lines)
            start("style" if PROSODY in facts.models else "speak", facts.lines)
        case "style":
            work["speak"] = _only(piece)
        case "speak" if whole("speak"):
            start("assemble")
        case "gate" if piece == MEASURE:
            work["gate"] = _only(CROWN)
    return Step(progress, work, whole("assemble") or whole("gate"))


def _only(piece: int) -> range:
    return range(piece, piece + 1)
