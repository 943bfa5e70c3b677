"""``cospeech jobs``."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from cospeech.cli.remote import connect, say
from cospeech.errors import CospeechError

if TYPE_CHECKING:
    from cospeech.wire import Job

app = typer.Typer(help="Follow and manage your jobs on a cluster.", no_args_is_help=True)

JobArgument = Annotated[str, Argument(metavar="JOB", help="A job's id.")]
JobsArgument = Annotated[list[str], Argument(metavar="JOB...", help="The jobs' ids.")]
JsonOption = Annotated[bool, Option("--json", help="Print a line of JSON for each job.")]


@app.command("list")
def list_jobs(
    state: Annotated[
        Literal["queued", "running", "succeeded", "failed", "cancelled"] | None,
        Option(case_sensitive=False, help="Only the jobs in this state."),
    ] = None,
    limit: Annotated[int, Option(min=0, metavar="N", help="The most to show. 0 is all.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """Show your jobs, newest first."""
    shown = 0
    for shown, job in enumerate(connect().jobs(state, limit=limit + 1 if limit else None), 1):
        if shown > limit > 0:
            say("There are more. --limit 0 shows them all.", err=True)
        elif as_json:
            _dump(job)
        else:
            say(_row(job))
    if not shown:
        say(f"There are no {f'{state} ' if state else ''}jobs.", err=True)


@app.command()
def show(name: JobArgument, as_json: JsonOption = False) -> None:
    """Show a job's state, its progress by stage and its models."""
    job = connect().job(name)
    if as_json:
        return _dump(job)
    stages = (f"{stage} {at.done}/{at.total}" for stage, at in job.stages.items())
    facts = {
        "Job": job.id,
        "Video" if job.kind == "dub" else "Version": job.name,
        "Length": job.duration_s and f"{job.duration_s:.1f} s",
        "State": job.state,
        "Error": job.error,
        "Stages": ", ".join(stages),
        "Options": ", ".join(map("=".join, job.options.items())),
        "Models": ", ".join(map("=".join, job.models.items())),
        "Result": job.contest and ("promoted" if job.contest.promoted else "not promoted"),
        "Created": _clock(job.created_at),
        "Ended": job.finished_at and _clock(job.finished_at),
        "Expires": job.expires_at and _clock(job.expires_at),
    }
    for title, fact in facts.items():
        if fact:
            say(f"{title + ':':9}{fact}")


@app.command()
def cancel(names: JobsArgument) -> None:
    """Stop jobs that have not ended."""
    client = connect()
    _each(names, lambda name: _row(client.cancel(name)))


@app.command()
def retry(names: JobsArgument) -> None:
    """Queue failed or cancelled jobs again, with no new upload."""
    client = connect()
    _each(names, lambda name: _row(client.retry(name)))


@app.command()
def delete(names: JobsArgument) -> None:
    """Remove jobs from the server, with their uploads and outputs."""
    client = connect()

    def remove(name: str) -> str:
        client.delete(name)
        return f"{name}  deleted"

    _each(names, remove)


@app.command()
def fetch(
    name: JobArgument,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT.mp4", help="Default: VIDEO.dub.mp4, beside it."),
    ] = None,
    video: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="The original, for the plan to point at. Default: the job's name, in this folder.",
        ),
    ] = None,
    background: Annotated[
        Path | None, Option(metavar="FILE", help="Likewise the job's background, if it had one.")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Wait for the job to end first.")] = False,
) -> None:
    """Download all that `dub` would have written."""
    from cospeech.cli.dubbing import summarise
    from cospeech.plan import Plan

    client = connect(patient=True)
    job = client.wait(name) if wait else client.job(name)
    if job.state != "succeeded":
        raise CospeechError(
            f"job {job.id} failed: {job.error}"
            if job.error
            else f"job {job.id} is {job.state}, so it has no files. "
            + ("Retry it." if job.state == "cancelled" else "Add --wait.")
        )
    outputs = client.fetch(job, output, video=video, background=background)
    summarise(Plan.model_validate_json(outputs.plan.read_bytes()), outputs)


def _each(names: Sequence[str], act: Callable[[str], str]) -> None:
    from cospeech.client import ServerError

    failed = False
    for name in names:
        try:
            say(act(name))
        except CospeechError as error:
            if len(names) == 1 or (isinstance(error, ServerError) and error.general):
                raise
            say(f"error: {name}: {error}", err=True)
            failed = True
    raise typer.Exit(failed)


def _row(job: Job) -> str:
    from cospeech.client.display import stage

    detail = job.error or (stage(job) if stage(job) != job.state else None)
    row = f"{job.id}  {job.state:9}  {_clock(job.created_at)}  {job.name}"
    return f"{row}  ({detail})" if detail else row


def _dump(job: Job) -> None:
    typer.echo(job.model_dump_json(ensure_ascii=True))


def _clock(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"
