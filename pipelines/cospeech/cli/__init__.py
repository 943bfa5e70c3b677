"""The ``cospeech`` command. Each verb imports what it needs, so that ``--help`` is quick."""

import gc
import os
import sys

import typer

from cospeech.cli import (
    dubbing,
    editing,
    evaluation,
    jobs,
    models,
    research,
    review,
    submit,
    training,
    voices,
)
from cospeech.cli.stopping import stop_on_signals
from cospeech.errors import CospeechError

app = typer.Typer(
    help="Dub a video so that the new speech follows the speaker's hands.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(dubbing.app)
app.add_typer(editing.app)
app.add_typer(review.app)
app.add_typer(submit.app)
app.add_typer(evaluation.app)
app.add_typer(research.app)
app.add_typer(training.app, name="train")
app.add_typer(voices.app, name="voices")
app.add_typer(jobs.app, name="jobs")
app.add_typer(models.app, name="models")


def main() -> None:
    stop_on_signals()
    # Importing PyTorch makes a million lasting objects, which the collector would keep searching.
    gc.set_threshold(200_000)
    try:
        app()
    except CospeechError as error:
        typer.echo(f"error: {' '.join(str(error).splitlines())}", err=True)
        status = 1
    except SystemExit as end:
        status = int(end.code or 0)
    sys.stdout.flush()
    sys.stderr.flush()
    # The outputs are settled by now. A normal exit would wait for chunks that are still being
    # tracked after Ctrl-C, and then spend half a second unloading PyTorch.
    os._exit(status)
