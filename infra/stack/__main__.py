"""`python -m stack install|up|down`, which the make targets call."""

import argparse
import os
import sys
import tomllib

from pydantic import BaseModel, ValidationError

from cospeech.errors import CospeechError, OptionError
from stack.install import install
from stack.lifecycle import Stack
from stack.paths import HOME
from stack.serve import sized
from stack.servers import USER

_CHOICES = HOME / "stack.toml"


class Choices(BaseModel, extra="forbid"):
    settings: dict[str, str | int | float] = {}
    stages: dict[str, dict[str, int | float]] = {}


def up() -> None:
    try:
        text = _CHOICES.read_text() if _CHOICES.exists() else ""
        choices = Choices.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, ValidationError) as error:
        cause = " ".join(str(error).split("\n")[:3])
        raise OptionError(f"{_CHOICES} is faulty ({cause}). See docs/stack.md.") from None
    stages = sized()
    for stage, arguments in choices.stages.items():
        stages[stage] = stages.get(stage, {}) | arguments
    stack = Stack(HOME, choices.settings, stages)
    print("Starting the stack.", flush=True)
    stack.up()
    folder = os.path.relpath(HOME)
    print(f"The API is at {stack.url('api')}. To use it:  . {folder}/env")
    for title, name in (("Prometheus", "prometheus"), ("MLflow", "mlflow")):
        print(
            f"{title} is at {stack.url(name)} (user {USER}, password in {folder}/secrets/{name})."
        )


def down() -> None:
    Stack(HOME).down()


def main() -> None:
    verbs = {"install": install, "up": up, "down": down}
    parser = argparse.ArgumentParser("python -m stack", description="The cluster on this machine.")
    parser.add_argument("verb", choices=verbs)
    try:
        verbs[parser.parse_args().verb]()
    except CospeechError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


main()
