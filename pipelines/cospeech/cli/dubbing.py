"""The verbs that make dubs."""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cospeech.cli.remote import say

if TYPE_CHECKING:
    from cospeech.options import Options
    from cospeech.outputs import Outputs
    from cospeech.plan import Plan

NOTES_SHOWN = 10

app = typer.Typer()

ScriptOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="SRT, WebVTT, ASS or plain text. Default: transcribe."),
]
GesturesOption = Annotated[str, Option(metavar="on|off", help="off gives a neutral reading.")]
BackgroundOption = Annotated[
    Path | None, Option(metavar="FILE", help="Music and effects to put under the dub.")
]
VoiceOption = Annotated[
    str | None,
    Option(
        metavar="RECORDING|NAME",
        help="A recording to match, a stock or saved voice, or a .voice.json or .plan.json file. "
        "Default: the speaker's own.",
    ),
]
SaveVoiceOption = Annotated[
    str | None, Option(metavar="NAME", help="Keep the matched voice, for --voice NAME.")
]
LangOption = Annotated[
    str | None,
    Option(
        metavar="CODE",
        help="The language to speak. Words in another are translated. Default: the script's.",
    ),
]
FromOption = Annotated[
    str | None,
    Option("--from", metavar="CODE", help="The language of the words. Default: detect it."),
]
TranslatorOption = Annotated[
    str | None,
    Option(metavar="NAME|FOLDER", help="A translation model. Default: the best for the pair."),
]
GlossaryOption = Annotated[
    Path | None, Option(metavar="FILE", help="How names and terms are said and translated.")
]
SpeakersOption = Annotated[
    int | None, Option(metavar="N", help="How many people speak. Default: find out.")
]
VerifyOption = Annotated[
    bool, Option("--verify", help="Transcribe the dub, and flag the lines that do not match.")
]
ModelOption = Annotated[
    str | None,
    Option(
        metavar="NAME|none",
        help="A registered prosody model or a .safetensors file. none leaves the timing to the "
        "solver alone. Default: the one that ships.",
    ),
]
OutputOption = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        help="OUT.mp4 for a video, a folder for many. Default: VIDEO.dub.mp4, beside each.",
    ),
]


@app.command()
def dub(
    video: Annotated[
        Path,
        Argument(
            metavar="VIDEO|FOLDER",
            help="A video of someone talking, or a folder of them with their scripts.",
        ),
    ],
    script: ScriptOption = None,
    voice: VoiceOption = None,
    lang: LangOption = None,
    gestures: GesturesOption = "on",
    model: ModelOption = None,
    background: BackgroundOption = None,
    save_voice: SaveVoiceOption = None,
    from_lang: FromOption = None,
    translator: TranslatorOption = None,
    glossary: GlossaryOption = None,
    speakers: SpeakersOption = None,
    verify: VerifyOption = False,
    output: OutputOption = None,
) -> None:
    """Dub a video, and write its plan, subtitles and report beside the result.

    With a folder, dub those of its videos that are not done yet.
    """
    from cospeech.options import Options

    options = Options.parse(
        *(script, voice, lang, gestures, model, background, save_voice),
        from_lang=from_lang,
        translator=translator,
        glossary=glossary,
        speakers=speakers,
        verify=verify,
    )
    if os.path.isdir(video):  # noqa: PTH112 (Path's can raise)
        return _dub_folder(video, options, output)
    from cospeech.dubbing import dub_with

    done = dub_with(video, options, output)
    summarise(done.plan, done.outputs, save_voice)


def _dub_folder(folder: Path, options: Options, output: Path | None) -> None:
    from cospeech.folders import dub_each
    from cospeech.orders import of_folder

    orders, counts = of_folder(folder, options, output), Counter[str]()
    try:
        for at, result in enumerate(dub_each(orders, options, output or folder), 1):
            counts[result.state] += 1
            place = f"{at}/{len(orders)}"
            say(f"{place:>11}  {result.state:7}  {result.video.relative_to(folder)}")
            if result.message:
                kind = "error" if result.state == "failed" else "warning"
                say(f"{kind}: {result.video}: {result.message}", err=True)
    finally:
        if counts:
            counts["not reached"] = len(orders) - counts.total()
            rest = ", ".join(
                f"{n:,} {state}" for state, n in counts.items() if state != "dubbed" and n
            )
            videos = f"{len(orders):,} video{'s' * (len(orders) != 1)}"
            say(f"Dubbed {counts['dubbed']:,} of {videos}{rest and f'; {rest}'}.")
    raise typer.Exit(counts["failed"] > 0)


def summarise(plan: Plan, outputs: Outputs, saved_as: str | None = None) -> None:
    lines = plan.lines
    for note in plan.notes:
        typer.echo(f"warning: {note.message}", err=True)
    notes = [(line, note) for line in lines for note in line.notes]
    # Lost time matters most, and would drown among the lines that merely show no hands.
    notes.sort(key=lambda pair: (pair[1].kind != "past_end", pair[1].kind.startswith("no_")))
    for line, note in notes[:NOTES_SHOWN]:
        typer.echo(f"warning: line {line.id} at {line.start_s:.1f} s: {note.message}", err=True)
    if len(notes) > NOTES_SHOWN:
        typer.echo(f"warning: {len(notes) - NOTES_SHOWN} more are in the report.", err=True)
    accents = sum(word.apex_s is not None for line in lines for word in line.words)
    followed = f", following {accents} of {len(plan.strokes)} strokes" if accents else ""
    count = f"{len(lines)} line{'s' * (len(lines) != 1)}"
    *others, last = dict.fromkeys(line.voice.title for line in lines)
    voices = f"{', '.join(others)} and {last}" if others else last
    translated = f", translated from {plan.source_lang}" if plan.source_lang else ""
    say(f"Spoke {count} in {voices}{translated}{followed}.")
    if saved_as:
        typer.echo(f"Voice:  saved, for --voice {saved_as}")
    typer.echo(f"Video:  {typer.format_filename(outputs.video)}")
    typer.echo(f"Report: {typer.format_filename(outputs.report)}")
