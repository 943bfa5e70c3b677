"""A stack: bringing it up and down, and starting and stopping its programs one by one."""

import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import psutil
from filelock import FileLock

from cospeech.errors import CospeechError
from stack import serve
from stack.paths import JARS, TOOLS
from stack.place import Place
from stack.program import Program, exports
from stack.servers import SERVERS, connections, servers
from stack.services import SERVICES, services
from stack.supervision import Supervisor

# The caller's own servers are nothing to the stack. Its models are.
_FOREIGN = re.compile(r"(AWS|COSPEECH(?!_CACHE$)|FEAST|MINIO|MLFLOW|OTEL|RAY)_|PG[A-Z]")
_QUIET = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
}
_START_S = 600  # generous, because a program that crashes is not waited for
_CRASHES = 3


class Stack:
    """The stack in `folder`. Another `Stack` of that folder, in any process, is the same one.

    `settings` are variables for the services, and `stages` the Serve arguments of some stages.
    """

    def __init__(
        self,
        folder: Path | str,
        settings: Mapping[str, object] | None = None,
        stages: serve.Stages | None = None,
    ) -> None:
        self._place = Place(Path(folder))
        self._supervisor = Supervisor(self._place)
        self._settings = {name: str(value) for name, value in (settings or {}).items()}
        self.folder = self._place.folder
        self.serve_config = serve.serve_config(stages or {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.down()

    def up(self, *, servers_only: bool = False) -> Self:
        """Starts whatever is not running, and returns when all of it answers.

        If that fails, it leaves nothing running that was not running before.
        """
        if not all((part / "pins.txt").exists() for part in (TOOLS, JARS)):
            raise CospeechError("the stack's servers are not installed. Run: make stack-install")
        with FileLock(self.folder / "lock"):
            cold = not self._supervisor.answers()
            try:
                if cold:
                    self._launch()
                self.start(*SERVERS, *(() if servers_only else (*SERVICES, "ray")))
            except BaseException:
                if cold:
                    self._end()
                raise
        return self

    def down(self) -> None:
        """Ends every process of this stack and no other. The data stays."""
        if self.folder.exists():
            with FileLock(self.folder / "lock"):
                self._end()

    def environment(self) -> dict[str, str]:
        """The variables with which `cospeech` and `cospeech-server` reach this stack."""
        token = self.secret("admin")
        access = {"COSPEECH_URL": self.url("api"), "COSPEECH_TOKEN": token}
        access["COSPEECH_ADMIN_TOKEN"] = token
        return _QUIET | connections(self._place) | access | self._settings

    def url(self, name: str) -> str:
        return self._place.url(name)

    def secret(self, name: str) -> str:
        return self._place.secret(name)

    def start(self, *names: str, wait: bool = True) -> None:
        for name in names:
            self._supervisor.start(name)
        if wait:
            self.wait(*names)

    def wait(self, *names: str) -> None:
        """Returns when each answers, or has finished if it only runs once."""
        programs = self._programs()
        waiting = {name: self._watch(programs[name]) for name in names}
        deadline = time.monotonic() + _START_S
        while waiting := {name: ready for name, ready in waiting.items() if not ready()}:
            if time.monotonic() > deadline:
                raise self._failure(next(iter(waiting)), f"is not ready after {_START_S} s")
            time.sleep(0.25)

    def stop(self, *names: str) -> None:
        self._supervisor.stop(names)

    def restart(self, name: str) -> None:
        self.stop(name)
        self.start(name)

    def kill(self, name: str) -> None:
        """A crash of the program and its children. The supervisor then starts it again."""
        self._supervisor.kill(name)

    def pid(self, name: str) -> int | None:
        return self._supervisor.pid(name)

    def processes(self) -> list[psutil.Process]:
        return self._supervisor.processes()

    def log(self, name: str) -> str:
        """What it has printed. That of "ray" has the replicas' lines too."""
        return (self.folder / f"logs/{name}.log").read_text(errors="replace")

    def deploy(self, config: Mapping[str, Any], *, wait: bool = True) -> None:
        """Replaces Serve's applications, as `serve deploy` would, until Ray next starts."""
        serve.ask(self._place, config)
        if wait:
            self.wait("ray")

    def status(self) -> dict[str, Any]:
        """What Ray's REST API would say of Serve."""
        return serve.ask(self._place)

    def replicas(self, application: str) -> list[int]:
        """The pids of those that Serve holds to be running."""
        deployments = self.status()["applications"][application]["deployments"].values()
        replicas = (replica for one in deployments for replica in one["replicas"])
        return [replica["pid"] for replica in replicas if replica["state"] == "RUNNING"]

    def _programs(self) -> dict[str, Program]:
        place, variables = self._place, self.environment()
        programs = (*servers(place), *services(place, variables), serve.ray(place, variables))
        return {program.name: program for program in programs}

    def _launch(self) -> None:
        self._end()  # what a supervisor that was killed has left
        self._place.open()
        self._place.write("env", exports(self.environment()))
        self._place.write("config/serve.json", self.serve_config)
        kept = {name: value for name, value in os.environ.items() if not _FOREIGN.match(name)}
        # A proxy may be needed for a model, but must never be sent the stack's own requests.
        direct = f"127.0.0.1,localhost,{kept.get('no_proxy') or kept.get('NO_PROXY', '')}"
        own = {"TMPDIR": str(self._place.short / "tmp"), "no_proxy": direct, "NO_PROXY": direct}
        self._supervisor.launch(self._programs().values(), kept | _QUIET | own)

    def _watch(self, program: Program) -> Callable[[], bool]:
        starts = set[int]()

        def ready() -> bool:
            state = self._supervisor.state(program.name)
            if program.ready is None:
                if state["statename"] == "EXITED" and state["exitstatus"]:
                    raise self._failure(program.name, "failed")
                return bool(state["statename"] == "EXITED")
            starts.add(state["start"])
            if state["statename"] in ("FATAL", "STOPPED") or len(starts) > _CRASHES:
                raise self._failure(program.name, "does not stay up")
            return bool(state["pid"]) and program.ready()

        return ready

    def _failure(self, name: str, fault: str) -> CospeechError:
        last = self.log(name).strip().rpartition("\n")[2][:300] or "it printed nothing"
        return CospeechError(f"{name} {fault} ({last}). See {self.folder}/logs/{name}.log.")

    def _end(self) -> None:
        # The services drain while their servers still answer.
        self._supervisor.end(order=[("ray", *SERVICES), SERVERS])
        self._place.close()
