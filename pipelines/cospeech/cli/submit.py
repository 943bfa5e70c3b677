"""``cospeech submit``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cospeech.cli.dubbing import (
    BackgroundOption,
    FromOption,
    GesturesOption,
    GlossaryOption,
    LangOption,
    OutputOption,
    SaveVoiceOption,
    ScriptOption,
    SpeakersOption,
    VerifyOption,
    VoiceOption,
    summarise,
)
from cospeech.cli.remote import connect, say
from cospeech.errors import CospeechError, OptionError

if TYPE_CHECKING:
    from cospeech.client import Outcome

app = typer.Typer()


@app.command()
def submit(
    source: Annotated[
        Path,
        Argument(
            metavar="VIDEO|FOLDER|MANIFEST",
            help="A video, a folder of videos with scripts of the same names, or a CSV file.",
        ),
    ],
    script: ScriptOption = None,
    voice: VoiceOption = None,
    lang: LangOption = None,
    gestures: GesturesOption = "on",
    model: Annotated[
        str | None,
        Option(metavar="NAME|none", help="A version in the cluster's registry, or none."),
    ] = None,
    background: BackgroundOption = None,
    save_voice: SaveVoiceOption = None,
    from_lang: FromOption = None,
    translator: Annotated[
        str | None,
        Option(metavar="NAME", help="One that the cluster offers. Default: the best for the pair."),
    ] = None,
    glossary: GlossaryOption = None,
    speakers: SpeakersOption = None,
    verify: VerifyOption = False,
    wait: Annotated[bool, Option("--wait", help="Wait, and download the dubs.")] = False,
    output: OutputOption = None,
    key: Annotated[
        str,
        Option(
            metavar="TEXT",
            help="The same files, options and key find their earlier job. A new key dubs anew.",
        ),
    ] = "",
    timeout: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="Stop waiting then. The jobs go on.")
    ] = None,
) -> None:
    """Dub on the cluster at COSPEECH_URL. Run it again to go on with an interrupted batch."""
    from cospeech.client.orders import is_batch

    if output and not wait:
        raise OptionError("-o is where --wait puts the dubs. Add --wait, or leave -o out.")
    many = is_batch(source)
    try:
        outcomes = connect(patient=True).batch(
            source,
            script,
            voice,
            lang=lang,
            gestures=gestures,
            model=model,
            background=background,
            save_voice=save_voice,
            from_lang=from_lang,
            translator=translator,
            glossary=glossary,
            speakers=speakers,
            verify=verify,
            output=output,
            wait=wait,
            key=key,
            timeout_s=timeout,
            on_outcome=_tell if many else None,
        )
    except KeyboardInterrupt:
        say("Submitted jobs go on. The same command picks up from here.", err=True)
        raise
    if found := sum(outcome.found for outcome in outcomes):
        jobs = f"{found:,} of them" if many else "it"
        say(f"An earlier run had submitted {jobs}. To dub anew, give a new --key.", err=True)
    if many:
        _sum_up(outcomes, wait)
    else:
        _sum_up_one(*outcomes)


def _tell(outcome: Outcome) -> None:
    job, name = outcome.job, outcome.order.name
    if outcome.error or job is None:
        say(f"error: {name}{f' (job {job.id})' if job else ''}: {outcome.error}", err=True)
    else:
        say(f"{job.id}  {job.state:9}  {outcome.outputs.video if outcome.outputs else name}")


def _sum_up(outcomes: list[Outcome], waited: bool) -> None:
    failed = sum(outcome.error is not None for outcome in outcomes)
    total = f"{len(outcomes):,} video{'s' * (len(outcomes) != 1)}"
    say(f"{'Dubbed' if waited else 'Submitted'} {len(outcomes) - failed:,} of {total}.", err=True)
    raise typer.Exit(failed > 0)


def _sum_up_one(outcome: Outcome) -> None:
    from cospeech.plan import Plan

    job, outputs = outcome.job, outcome.outputs
    if outcome.error or job is None:
        raise CospeechError(f"job {job.id}: {outcome.error}" if job else outcome.error)
    if outputs:
        say(f"Job:    {job.id}")
        plan = Plan.model_validate_json(outputs.plan.read_bytes())
        summarise(plan, outputs, job.options.get("save_voice"))
    else:
        _tell(outcome)
