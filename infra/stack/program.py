"""What the supervisor needs to know of a program, and the ways to see that one is ready."""

import shlex
import socket
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path

from stack.place import LOOPBACK

type Command = Sequence[str | int | Path]

# No proxy is ever shown the stack's secrets.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Program:
    name: str
    command: Command
    ready: Callable[[], bool] | None  # None for a program that does one thing and exits
    variables: Mapping[str, str] = field(default_factory=dict)
    before: str = ""  # shell lines, run before each start
    stop_signal: str = "TERM"
    stop_s: int = 30  # then it is killed

    def script(self) -> str:
        return f"set -eu\n{exports(self.variables)}{self.before}\nexec {line(self.command)}\n"


def line(command: Command) -> str:
    return shlex.join(map(str, command))


def exports(variables: Mapping[str, str]) -> str:
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())


def answers(url: str, authorization: str | None = None) -> Callable[[], bool]:
    headers = {"Authorization": authorization} if authorization else {}

    def probe() -> bool:
        try:
            DIRECT.open(urllib.request.Request(url, headers=headers), timeout=10).close()
        except OSError, HTTPException:
            return False
        return True

    return probe


def replies(port: int, question: bytes, answer: bytes) -> Callable[[], bool]:
    """Whether the server's reply has `answer` in it. An open port alone is not yet served."""

    def probe() -> bool:
        try:
            with socket.create_connection((LOOPBACK, port), timeout=10) as connection:
                connection.sendall(question)
                return answer in connection.recv(4096)
        except OSError:
            return False

    return probe
