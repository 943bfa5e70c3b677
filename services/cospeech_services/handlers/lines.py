"""What passes from stage to stage for each line, as objects in the bucket."""

import numpy as np
import safetensors.numpy

from cospeech.gestures import Gestures
from cospeech.language import Token
from cospeech.lines import ScriptLine
from cospeech.plan import MatchedVoice, Span, Voice
from cospeech.prosody_model.file import ProsodyModel
from cospeech.speech.direction import Style
from cospeech_models.prosody.style import KINDS
from cospeech_models.slots import Slot
from cospeech_services.handlers.reading import feature_key, media_of, score_key
from cospeech_services.records import Record, Task
from cospeech_services.servers import Servers


class _Line(Record):
    id: str
    tokens: tuple[Token, ...]
    due_s: tuple[float, ...]
    speaker: str | None
    voice: Voice
    cue: Span
    slot: Slot
    matched: MatchedVoice | None = None
    source_text: str | None = None
    spoken_over: float = 0


def write_line(servers: Servers, task: Task, piece: int, line: ScriptLine) -> None:
    stored = _Line(**vars(line))
    servers.bucket.put(task.key(f"lines/{piece}.json"), stored.model_dump_json().encode())


def read_line(servers: Servers, task: Task) -> ScriptLine:
    line = _Line.model_validate_json(servers.bucket.get(task.key(f"lines/{task.piece}.json")))
    return ScriptLine(**vars(line))


def gestures_near(servers: Servers, task: Task, line: ScriptLine, crops: bool) -> Gestures:
    keys, slot = (feature_key(task), score_key(task)), line.slot
    duration_s = media_of(task).duration_s
    return servers.features.read_around(*keys, duration_s, slot.start_s, slot.end_s, crops)


def write_style(servers: Servers, task: Task, style: Style | None) -> None:
    tokens = (
        {kind: np.ascontiguousarray(one) for kind, one in style.tokens.items()} if style else {}
    )
    servers.bucket.put(_style_key(task), safetensors.numpy.save(tokens))


def read_style(
    servers: Servers, task: Task, line: ScriptLine, gestures: Gestures, model: ProsodyModel
) -> Style | None:
    if not (stored := safetensors.numpy.load(servers.bucket.get(_style_key(task)))):
        return None
    tokens = {kind: stored[kind] for kind in KINDS}  # the decoder reads them in this order
    return Style(tokens, {}, model, gestures, line.slot, line.seed)


def _style_key(task: Task) -> str:
    return task.key(f"styles/{task.piece}.safetensors")
