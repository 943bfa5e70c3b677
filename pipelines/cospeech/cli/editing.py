"""``cospeech render``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cospeech.cli.dubbing import BackgroundOption, ModelOption, VerifyOption, summarise

app = typer.Typer()


@app.command()
def render(
    plan: Annotated[Path, Argument(metavar="OUT.plan.json", help="A dub's plan, edited.")],
    model: ModelOption = None,
    background: BackgroundOption = None,
    verify: VerifyOption = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="NEW.mp4", help="Default: replace the plan's own dub."),
    ] = None,
) -> None:
    """Speak again only the lines that were edited in a plan, and write the dub anew."""
    from cospeech import editing

    done = editing.render(plan, model=model, background=background, verify=verify, output=output)
    listed = ", ".join(done.spoken[:10]) + (", …" if done.spoken[10:] else "")
    typer.echo(f"Spoken again: {listed}" if done.spoken else "No line was edited.")
    summarise(done.plan, done.outputs)
