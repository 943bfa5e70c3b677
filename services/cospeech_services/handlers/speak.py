"""Speak, for one line."""

from pathlib import Path

from cospeech import prosody_model
from cospeech.outputs import write_part
from cospeech.speech.synthesis import symbols
from cospeech.stages.speak import speak
from cospeech_services import models
from cospeech_services.handlers.lines import gestures_near, read_line, read_style
from cospeech_services.handlers.reading import media_of
from cospeech_services.records import Result, Task
from cospeech_services.servers import Servers


def load(servers: Servers) -> None:
    servers.features.ping()
    symbols("")


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    line, style = read_line(servers, task), None
    gestures = gestures_near(servers, task, line, crops=False) if task.facts.extractor else None
    if gestures and (version := task.facts.models.get(prosody_model.NAME)):
        style = read_style(servers, task, line, gestures, models.prosody(servers, version))
    spoken = speak(line, gestures, media_of(task).duration_s, style)
    write_part(folder / "part.flac", spoken.sound)
    # One object, so that a line's plan is never paired with the sound of another attempt.
    content = spoken.line.model_dump_json().encode() + b"\n" + (folder / "part.flac").read_bytes()
    servers.bucket.put(task.key(f"spoken/{task.piece}"), content)
    return Result()
