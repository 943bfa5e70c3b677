"""PostgreSQL, which is the one server that will not run as root."""

import os
import pwd
import subprocess
from pathlib import Path

from stack.paths import BIN
from stack.place import LOOPBACK, Place
from stack.program import Command, Program, line

USER = DATABASE = "cospeech"

_CAP_DAC_READ_SEARCH = 1 << 2


def postgresql(place: Place) -> Program:
    port, home = place.port("postgresql"), place.folder / "data/postgresql"
    home.mkdir(mode=0o700, exist_ok=True)
    user = _unprivileged(home)
    data, draft = home / "data", home / "draft"
    initdb = (
        *(*user, BIN / "initdb", "--pgdata", draft, "--username", USER, "--no-instructions"),
        *("--pwfile", place.secret_file("postgresql"), "--auth=scram-sha-256"),
        *("--encoding=UTF8", "--locale=C", "--no-sync"),
    )
    single = (*user, BIN / "postgres", "--single", "-F", "-D", draft, "postgres")
    asking: Command = (BIN / "pg_isready", "-q", "-h", LOOPBACK, "-p", port, "-U", USER)
    return Program(
        "postgresql",
        (
            *(*user, BIN / "postgres", "-D", data, "-h", LOOPBACK, "-p", port),
            *("--unix-socket-directories=", "--max-connections=200", "--io-method=sync"),
        ),
        ready=lambda: subprocess.run([*map(str, asking)], env={}).returncode == 0,
        # Made aside and then moved, so that a first start which is cut short leaves no half.
        before=f"""if [ ! -d {line([data])} ]; then
            {line(["rm", "-rf", draft])}
            {line(initdb)}
            echo 'CREATE DATABASE {DATABASE}' | {line(single)}
            {line(["mv", draft, data])}
        fi""",
        stop_signal="INT",  # after TERM it would wait for every client to leave
    )


def _unprivileged(home: Path) -> Command:
    """For root, what runs a command as `nobody`, who is given the data."""
    if os.geteuid():
        return ()
    nobody = pwd.getpwnam("nobody")
    os.chown(home, nobody.pw_uid, nobody.pw_gid)
    # It must pass through root's private folders. Containers often lack the narrower right.
    held = Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0]
    right = "+dac_read_search" if int(held, 16) & _CAP_DAC_READ_SEARCH else "+dac_override"
    return (
        *("setpriv", "--reuid", nobody.pw_uid, "--regid", nobody.pw_gid, "--clear-groups"),
        *("--inh-caps", right, "--ambient-caps", right, "--securebits=+no_setuid_fixup"),
        "--no-new-privs",
    )
