"""``cospeech models``."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cospeech.cli import remote
from cospeech.errors import CospeechError, ModelError

if TYPE_CHECKING:
    from cospeech import wire
    from cospeech.registry.gate import Verdict
    from cospeech.registry.promotion import Contest

app = typer.Typer(help="List and get models, or choose the champion.", no_args_is_help=True)

LmOption = Annotated[bool, Option("--lm", help="The gesture LM's, not the speech model's.")]


@app.command("list")
def list_models() -> None:
    """Show each pretrained model, and each version that you have trained.

    With COSPEECH_URL set, show the cluster's versions.
    """
    if remote.is_named():
        return _list_served()
    from cospeech import hub, registry
    from cospeech.registry import names

    for model in hub.statuses():
        typer.echo(
            f"{model.name:14} {'ready' if model.cached else 'not pulled':11}"
            f"{model.size_bytes / 1e6:5.0f} MB  {model.licence:11} {model.purpose}"
        )
    typer.echo(f"Cache: {typer.format_filename(hub.cache_dir())}")
    try:
        versions = names.listed(registry.SPEECH) + names.listed(registry.LM)
    except CospeechError as error:
        typer.echo(f"warning: registered versions are not shown: {error}", err=True)
        return
    for index, version in enumerate(versions):
        row = _row(str(version), version.created, version.sha256, version.aliases)
        typer.echo("\n" * (not index) + row)
    if versions and registry.database():
        typer.echo(f"Registry: {registry.address()}")


@app.command()
def pull(
    names: Annotated[
        list[str] | None, Argument(help="Default: all that a dub can need.", show_default=False)
    ] = None,
) -> None:
    """Get models ahead of time, to work offline afterwards."""
    from cospeech import hub

    hub.pull(names)
    typer.echo("The models are ready.")


@app.command()
def promote(
    version: Annotated[str, Argument(metavar="VERSION", help="As `models list` shows it.")],
    on: Annotated[
        Path,
        Option(metavar="FOLDER", help="Videos with scripts; for the gesture LM, a data set."),
    ],
    lm: LmOption = False,
) -> None:
    """Make a version the champion, if it measures no worse than the present one."""
    from cospeech.registry import LM, SPEECH

    if remote.is_named():
        return _promote_served(version, on, LM if lm or LM in version else SPEECH)
    from cospeech.registry import promotion

    held = promotion.promote(version, on, LM if lm else SPEECH)
    _announce(held, held.verdict, held.verdict.passed)


@app.command()
def rollback(lm: LmOption = False) -> None:
    """Undo the last promotion. Again, to undo the one before."""
    from cospeech.registry import LM, SPEECH

    former: object
    if remote.is_named():
        model = remote.connect().rollback(LM if lm else SPEECH)
        former = model.champion and f"{model.name}/{model.champion}"
    else:
        from cospeech.registry import champion

        former = champion.rollback(LM if lm else SPEECH)
    typer.echo(f"{former} is the champion again." if former else "There is no champion now.")


def _list_served() -> None:
    client = remote.connect()
    for model in client.models():
        champion = f"version {model.champion}" if model.champion else "the shipped model"
        serving = f"; the last job got {model.serving}" if model.serving else ""
        remote.say(f"{model.name}: the champion is {champion}{serving}")
        for one in model.versions:
            name = f"{model.name}/{one.number}"
            remote.say(_row(name, one.created_at.astimezone(), one.sha256, one.aliases))
    remote.say(f"Cluster: {client.url}")


def _promote_served(version: str, folder: Path, model: str) -> None:
    from cospeech.registry.gate import MARGINS, Check, Verdict

    client = remote.connect(patient=True)
    job = client.promote(version, folder, model)
    remote.say(f"The gate runs as job {job.id}, and goes on if you stop waiting.", err=True)
    job = client.wait(job)
    if job.contest is None:
        raise ModelError(job.error or f"job {job.id} was {job.state}, so nothing is promoted.")
    # A later server may have measures that this release has no row for.
    known = [one for one in job.contest.comparisons if one.measure in MARGINS]
    checks = tuple(Check(MARGINS[one.measure], one.champion, one.candidate) for one in known)
    _announce(job.contest, Verdict(checks), job.contest.promoted)


def _announce(contest: Contest | wire.Contest, verdict: Verdict, promoted: bool) -> None:
    for name, cause in contest.skipped.items():
        typer.echo(f"warning: skipped {name}: {cause}", err=True)
    holder = contest.champion or "the shipped model"
    count = f"{contest.videos} video{'s' * (contest.videos != 1)}"
    typer.echo(f"{contest.candidate} against {holder}, on {count}:\n")
    typer.echo(_table(verdict))
    if not promoted:
        raise ModelError(f"{contest.candidate} is worse than {holder}, so it is not promoted.")
    typer.echo(f"{contest.candidate} is the champion.")


def _row(name: str, created: datetime, sha256: str, aliases: Sequence[str]) -> str:
    return "  ".join([f"{name:20} {created:%Y-%m-%d %H:%M}", sha256[:12], *aliases])


def _table(verdict: Verdict) -> str:
    rows = [f"{'':25}{'Champion':>9}{'Candidate':>11}{'Margin':>9}"]
    for check in verdict.checks:
        margin, form = check.margin, check.margin.form
        ours = "none" if check.candidate is None else f"{check.candidate:{form}}"
        allowed = f"{'-' if margin.higher_is_better else '+'}{margin.allowed:{form}}"
        rows.append(
            f"{margin.title:25}{check.champion:9{form}}{ours:>11}{allowed:>9}  "
            f"{'ok' if check.passed else 'worse'}"
        )
    return "\n".join(rows) + "\n"
