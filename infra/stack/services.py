"""The programs of `cospeech-server` that run outside Ray."""

from collections.abc import Mapping

from stack.paths import SCRIPTS
from stack.place import LOOPBACK, Place
from stack.program import Program, answers, line

SERVICES = ("migrate", "topics", "api", "keeper", "consume")

_SERVER = SCRIPTS / "cospeech-server"


def services(place: Place, variables: Mapping[str, str]) -> list[Program]:
    alive = place.folder / "tmp/consume.alive"

    def listening(name: str, path: str) -> Program:
        command = (_SERVER, name, "--host", LOOPBACK, "--port", place.port(name))
        return Program(name, command, answers(place.url(name) + path), variables)

    return [
        Program("migrate", (_SERVER, "migrate"), None, variables),
        Program("topics", (_SERVER, "topics"), None, variables),
        listening("api", "/readyz"),
        listening("keeper", "/healthz"),
        Program(
            "consume",
            (_SERVER, "consume", "ingest", "assemble", "gate", "--alive", alive),
            alive.exists,
            variables,
            before=line(["rm", "-f", alive]),
        ),
    ]
