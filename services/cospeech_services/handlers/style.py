"""Style, for one line."""

from pathlib import Path

from cospeech import prosody_model
from cospeech.stages.style import style
from cospeech_services import models
from cospeech_services.handlers.lines import gestures_near, read_line, write_style
from cospeech_services.records import Result, Task
from cospeech_services.servers import Servers


def load(servers: Servers) -> None:
    servers.features.ping()


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    line, result = read_line(servers, task), Result()
    model = models.prosody(servers, task.facts.models[prosody_model.NAME])
    styled = style(line, gestures_near(servers, task, line, task.facts.crops), model)
    write_style(servers, task, styled)
    for moe, load in styled.load.items() if styled else ():
        for expert, tokens in enumerate(load.tolist()):
            result.counts.add("expert_tokens", model.version, moe, str(expert), value=tokens)
    return result
