"""The verbs that make dubs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

if TYPE_CHECKING:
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


@app.command()
def dub(
    video: Annotated[Path, Argument(metavar="VIDEO", help="A video of someone talking.")],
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
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT.mp4", help="Default: VIDEO.dub.mp4, beside it."),
    ] = None,
) -> None:
    """Dub a video, and write its plan, subtitles and report beside the result."""
    from cospeech import dubbing

    done = dubbing.dub(
        video,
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
    )
    summarise(done.plan, done.outputs, save_voice)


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
    typer.echo(f"Spoke {count} in {lines[0].voice.title}{followed}.")
    if saved_as:
        typer.echo(f"Voice:  saved, for --voice {saved_as}")
    typer.echo(f"Video:  {typer.format_filename(outputs.video)}")
    typer.echo(f"Report: {typer.format_filename(outputs.report)}")
