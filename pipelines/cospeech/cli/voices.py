"""``cospeech voices``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cospeech.cli.remote import connect, say
from cospeech.errors import VoiceError

if TYPE_CHECKING:
    from cospeech.plan import MatchedVoice
    from cospeech.wire import SavedVoice

app = typer.Typer(help="List the stock and the saved voices, and save or remove one.")

NameArgument = Annotated[str, Argument(metavar="NAME", help="Letters, digits, - and _.")]
ClusterOption = Annotated[
    bool, Option("--cluster", help="Your token's voices at COSPEECH_URL, not this machine's.")
]


@app.callback(invoke_without_command=True)
def bare(context: typer.Context, cluster: ClusterOption = False) -> None:
    if not context.invoked_subcommand:
        list_voices(cluster)
    elif cluster:
        context.default_map = {context.invoked_subcommand: {"cluster": True}}


@app.command("list")
def list_voices(cluster: ClusterOption = False) -> None:
    """List the voices. It is the default."""
    if cluster:
        if not (held := connect().voices()):
            say("This token has no saved voices.", err=True)
        for one in held:
            _show(one.name, one)
        return

    from cospeech import saved_voices
    from cospeech.language import LANGUAGES
    from cospeech.speech.voices import stock_voices
    from cospeech.voice_files import read_voice

    accents = {"j": "Japanese accent", "z": "Chinese accent"}
    accents |= {language.voice_prefix: language.name for language in LANGUAGES}
    for voice in stock_voices().values():
        _row(voice.name, accents[voice.name[0]], voice.pitch_hz, f"MOS {voice.mos:.1f}")
    for name, path in saved_voices.listed().items():
        try:
            _show(name, read_voice(path))
        except VoiceError as error:
            say(f"warning: {error}", err=True)


@app.command()
def add(
    name: NameArgument,
    source: Annotated[
        str,
        Argument(
            metavar="RECORDING|VIDEO|OUT.plan.json|FILE.voice.json",
            help="Speech to match, or a voice that is matched already. A saved one's name will do.",
        ),
    ],
    replace: Annotated[bool, Option("--replace", help="Replace a voice of that name.")] = False,
    cluster: ClusterOption = False,
) -> None:
    """Save a voice, for --voice NAME. Its owner must have agreed to that."""
    from cospeech import saved_voices
    from cospeech.options import find_voice
    from cospeech.voice_names import own_name

    name, path = own_name(name), find_voice(source)
    if not isinstance(path, Path):
        raise VoiceError(f"{path} is a stock voice, which needs no saving. Give a recording.")
    if cluster:
        client = connect()
        if not replace:
            client.check_voice_free(name)
        client.save_voice(name, _voice_in(path), replace=replace)
        say(f"Saved {name} on {client.url}.")
    else:
        saved_voices.check_free(name, replace)
        say(f"Saved {name} as {saved_voices.save(name, _voice_in(path), replace)}.")


@app.command()
def remove(name: NameArgument, cluster: ClusterOption = False) -> None:
    """Remove a saved voice. The plans of dubs that were made in it still hold it."""
    from cospeech import saved_voices

    if cluster:
        connect().delete_voice(name)
    else:
        saved_voices.remove(name)
    say(f"Removed {name}.")


@app.command()
def detect(
    file: Annotated[Path, Argument(metavar="VIDEO|RECORDING", help="Its first sound track.")],
) -> None:
    """Look for the watermark that speech in a matched voice carries."""
    from cospeech.watermark import WINDOW_S, find_marks

    marks = list(find_marks(file))
    say(f"The watermark is in {sum(marks)} of {len(marks)} stretches of up to {WINDOW_S} s.")


def _voice_in(path: Path) -> MatchedVoice:
    from cospeech.progress import step
    from cospeech.voice_files import is_voice_file, read_voice

    if is_voice_file(path):
        return read_voice(path)
    with step("Matching the voice"):
        from cospeech.speech.choice import match_recording

        return match_recording(path)


def _show(name: str, voice: MatchedVoice | SavedVoice) -> None:
    _row(name, "saved", voice.pitch_hz, f"from {voice.heard_s:.0f} s of speech")


def _row(name: str, kind: str, pitch_hz: float, remark: str) -> None:
    say(f"{name:14} {kind:17} {pitch_hz:4.0f} Hz   {remark}")
