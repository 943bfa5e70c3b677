"""supervisord, which keeps a stack's programs running, and the processes under it."""

import subprocess
import time
import xmlrpc.client
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from supervisor.xmlrpc import Faults, SupervisorTransport

from cospeech.errors import CospeechError
from stack.paths import SCRIPTS
from stack.place import Place
from stack.program import Program

# In the environment of all that a stack starts, so it finds them even if supervisord has died.
_MARK = "STACK_OF_COSPEECH"

_MAIN = """
[supervisord]
directory = %(here)s/..
childlogdir = %(here)s/../logs
logfile = %(here)s/../logs/supervisord.log
pidfile = %(here)s/supervisord.pid
umask = 077
[unix_http_server]
file = {socket}
[supervisorctl]
serverurl = unix://{socket}
[rpcinterface:supervisor]
supervisor.rpcinterface_factory = supervisor.rpcinterface:make_main_rpcinterface
"""

_PROGRAM = """
[program:{program.name}]
command = /bin/sh config/{program.name}.sh
autostart = false
autorestart = {lasting}
; One that dies at once is tried again after ever longer waits.
startsecs = {lasting:d}
startretries = 1000
stopsignal = {program.stop_signal}
stopwaitsecs = {program.stop_s}
killasgroup = true
redirect_stderr = true
stdout_logfile = %(here)s/../logs/{program.name}.log
stdout_logfile_backups = 2
"""


class Supervisor:
    def __init__(self, place: Place) -> None:
        self._place = place

    def launch(self, programs: Iterable[Program], variables: Mapping[str, str]) -> None:
        """Starts supervisord, which knows the programs but starts none yet."""
        config = _MAIN.format(socket=self._socket())
        for program in programs:
            # The script holds the secrets, which are thus on no command line.
            self._place.write(f"config/{program.name}.sh", program.script())
            config += _PROGRAM.format(program=program, lasting=program.ready is not None)
        self._place.write("config/supervisord.conf", config)
        file = self._place.short / "config/supervisord.conf"  # it could not read a % in the path
        started = subprocess.run(
            [SCRIPTS / "supervisord", "--configuration", file],
            env={**variables, _MARK: str(self._place.folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if started.returncode:
            raise CospeechError(f"supervisord did not start: {started.stderr.strip()}")
        # It opens its socket only after it has left the command that started it.
        deadline = time.monotonic() + 60
        while not self.answers():
            if time.monotonic() > deadline:
                log = self._place.folder / "logs/supervisord.log"
                raise CospeechError(f"supervisord does not answer. See {log}.")
            time.sleep(0.05)

    def answers(self) -> bool:
        try:
            return bool(self._calls.getState()["statename"] == "RUNNING")
        except OSError, xmlrpc.client.Fault:
            return False

    def state(self, name: str) -> dict[str, Any]:
        return self._calls.getProcessInfo(name)

    def pid(self, name: str) -> int | None:
        return self.state(name)["pid"] or None

    def start(self, name: str) -> None:
        with _tolerating(Faults.ALREADY_STARTED):
            self._calls.startProcess(name, False)

    def stop(self, names: Sequence[str]) -> None:
        """Asks all at once, and then kills any child that its program has left behind."""
        processes = [process for name in names for process in _family(self.pid(name))]
        while running := [name for name in names if not self._stopped(name)]:
            for name in running:
                with _tolerating(Faults.NOT_RUNNING):
                    self._calls.stopProcess(name, False)
            time.sleep(0.1)
        _kill(processes)

    def kill(self, name: str) -> None:
        if not (pid := self.pid(name)):
            raise CospeechError(f"{name} is not running, so it cannot be killed. Start it first.")
        _kill(_family(pid))
        while self.pid(name) == pid:
            time.sleep(0.02)

    def end(self, order: Iterable[Sequence[str]]) -> None:
        processes = self.processes()
        if self.answers():
            for names in order:
                self.stop(names)
        while processes := _living([*processes, *self.processes()]):
            _kill(processes)

    def processes(self) -> list[psutil.Process]:
        folder, found = str(self._place.folder), set[psutil.Process]()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                # Children too: Ray's and PostgreSQL's write their titles over their environment.
                if process not in found and process.environ().get(_MARK) == folder:
                    found.update(_family(process.pid))
        return _living(found)

    def _stopped(self, name: str) -> bool:
        # Asked twice, since one that has just crashed is EXITED for one turn of supervisord's loop.
        states = (self.state(name)["statename"] for _ in range(2))
        return all(state in ("STOPPED", "EXITED", "FATAL") for state in states)

    @property
    def _calls(self) -> Any:
        """supervisord's XML-RPC interface, on a connection that no other thread shares."""
        transport = SupervisorTransport(serverurl=f"unix://{self._socket()}")
        return xmlrpc.client.ServerProxy("http://localhost", transport).supervisor

    def _socket(self) -> str:
        return f"{self._place.short}/config/supervisord.sock"


@contextmanager
def _tolerating(code: int) -> Iterator[None]:
    try:
        yield
    except xmlrpc.client.Fault as fault:
        if fault.faultCode != code:
            raise


def _family(pid: int | None) -> list[psutil.Process]:
    if pid:
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(pid)
            return [root, *root.children(recursive=True)]
    return []


def _kill(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    while _living(processes):
        time.sleep(0.02)


def _living(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            # In a container with no init, nothing reaps a daemon that has ended.
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found
