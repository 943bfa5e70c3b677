"""The ``cospeech-server`` command. Each verb imports only what it needs."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cospeech.errors import CospeechError, OptionError
from cospeech_services.stages import GPU_STAGES, STAGES

if TYPE_CHECKING:
    from cospeech_services.servers import Servers

app = typer.Typer(
    help="Run cospeech's services. They are configured by variables: see docs/cluster.md.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
token = typer.Typer(help="Create, list and revoke the API's tokens.", no_args_is_help=True)
app.add_typer(token, name="token")

Wait = Annotated[float, Option(metavar="SECONDS", help="How long to wait for the servers.")]
Host = Annotated[str, Option(help="The address to listen on.")]


@app.command()
def migrate(wait: Wait = 300) -> None:
    """Bring the database up to date, make the bucket and store the admin's token."""
    from cospeech_services.database import migrate, tokens

    servers = _servers()

    def prepare() -> None:
        migrate.migrate(servers.database)
        servers.bucket.create()
        if secret := servers.settings.admin_token:
            with servers.database.begin() as connection:
                tokens.set_admin(connection, secret.get_secret_value())

    _reach(prepare, wait)


@app.command()
def topics(wait: Wait = 300) -> None:
    """Make the Kafka topics, or give them more partitions."""
    _reach(_servers().broker.create_topics, wait)


@app.command()
def api(host: Host = "127.0.0.1", port: int = 8000) -> None:
    """Serve the job API."""
    import uvicorn

    from cospeech_services.api import create_app

    application = create_app(_servers())
    gc.freeze()  # or now and then a request would wait while all the libraries' objects are walked
    uvicorn.run(application, host=host, port=port, log_config=None, access_log=False)


@app.command()
def keeper(host: Host = "127.0.0.1", port: int = 9464) -> None:
    """Send out work, resend what is lost, remove old jobs and serve /metrics."""
    from cospeech_services.keeper import keep

    keep(_servers(), host, port, _stop_on_signals())


@app.command()
def consume(
    stages: Annotated[list[str], Argument(metavar="STAGE...", help=", ".join(STAGES))],
    batch: Annotated[int, Option(min=1, help="Pieces to work on at once, in each lane.")] = 1,
    gpu: Annotated[bool, Option("--gpu", help="Refuse to start without CUDA.")] = False,
    alive: Annotated[Path | None, Option(help="A file to touch while all is well.")] = None,
) -> None:
    """Work for some stages, outside Ray."""
    from cospeech_services.work.consumer import Consumer

    if unknown := set(stages).difference(STAGES):
        raise OptionError(f"there is no stage {min(unknown)!r}. Use {', '.join(STAGES)}.")
    if gpu and not set(stages).intersection(GPU_STAGES):
        raise OptionError(f"only {', '.join(GPU_STAGES)} have a use for a GPU. Leave out --gpu.")
    servers, stop = _servers(), _stop_on_signals()
    consumers = [Consumer(servers, stage, batch, gpu, stop) for stage in dict.fromkeys(stages)]
    while not stop.is_set():
        if not all(consumer.healthy for consumer in consumers):
            raise CospeechError("a consumer has died, or its work has hung. Start it again.")
        if alive:
            alive.touch()
        stop.wait(2)
    for consumer in consumers:
        consumer.drain()


@token.command()
def create(
    name: str,
    admin: Annotated[bool, Option("--admin", help="It may promote and roll back.")] = False,
    max_bytes: Annotated[int | None, Option(min=1, help="In one upload.")] = None,
    max_queued: Annotated[int | None, Option(min=1, help="Jobs that have not ended.")] = None,
) -> None:
    """Print a new token. It is stored hashed, so it cannot be shown again."""
    from cospeech_services.database import tokens

    with _servers().database.begin() as connection:
        secret = tokens.create(connection, name, admin, max_bytes, max_queued)
    typer.echo(secret)


@token.command("list")
def list_tokens() -> None:
    """Show each token's name and quotas."""
    from cospeech_services.database import tokens

    servers = _servers()
    with servers.database.connect() as connection:
        for one in tokens.listed(connection, servers.settings):
            role = "admin" if one.admin else "user"
            typer.echo(f"{one.name}\t{role}\t{one.max_bytes} bytes\t{one.max_queued} jobs")


@token.command()
def revoke(name: str) -> None:
    """End a token, and remove its saved voices. A new one of the same name sees its jobs."""
    from cospeech_services.database import tokens

    with _servers().database.begin() as connection:
        tokens.revoke(connection, name)


def _servers() -> Servers:
    from cospeech_services.logs import start_logging
    from cospeech_services.servers import Servers
    from cospeech_services.settings import read_settings

    start_logging()
    return Servers(read_settings())


def _reach(action: Callable[[], None], wait_s: float) -> None:
    from cospeech_services.servers.outage import patiently

    patiently(action, limit_s=wait_s)


def _stop_on_signals() -> Event:
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def main() -> None:
    try:
        app()
    except SystemExit as end:
        status = int(end.code or 0)
    except Exception as error:
        from cospeech_services.servers.outage import cause, is_outage

        if not (is_outage(error) or isinstance(error, CospeechError)):
            raise
        why = f"a server is away, or not migrated: {cause(error)}" if is_outage(error) else error
        typer.echo(f"error: {why}", err=True)
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # a normal exit would wait for a thread that has hung
