"""The verb that serves the review page."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cospeech.cli.dubbing import BackgroundOption, ModelOption

app = typer.Typer()


@app.command()
def review(
    plan: Annotated[Path, Argument(metavar="OUT.plan.json", help="The plan of a dub.")],
    model: ModelOption = None,
    background: BackgroundOption = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, show_default=False, help="Default: a free one.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page, as well as printing its address.")] = True,
) -> None:
    """Edit a dub's lines and listen to them in the browser."""
    from cospeech.editing import Editor
    from cospeech.review.browser import opened
    from cospeech.review.journal import Journal
    from cospeech.review.server import Actions, listen, serving
    from cospeech.review.session import Session

    with ExitStack() as stack:
        listener = stack.enter_context(listen(port))
        editor = stack.enter_context(Editor.open(plan, model, background))
        journal = Journal(plan)
        stack.enter_context(journal.held())
        actions = Actions()
        address = stack.enter_context(serving(Session(editor, journal), actions, listener))
        with suppress(KeyboardInterrupt):
            typer.echo(f"Review: {address}")
            typer.echo("Whoever has this address can edit the dub. Ctrl-C stops the review.")
            if browser:
                stack.enter_context(opened(address))
            editor.warm_up()
            typer.echo("Ready to speak.")
            actions.take_forever()
    if journal.path.exists():
        kept = typer.format_filename(journal.path)
        typer.echo(
            f"warning: some edits were not exported. They are kept in {kept}, and the next review "
            "of this plan offers them.",
            err=True,
        )
