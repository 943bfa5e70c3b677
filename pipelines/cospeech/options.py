"""What the user asks of a dub, checked."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cospeech import saved_voices
from cospeech.errors import OptionError
from cospeech.speech.voices import stock_voices
from cospeech.voice_names import as_name, own_name, unknown

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Options:
    script: Path | None = None  # None transcribes the video
    voice: str | Path | None = None  # as ``find_voice`` gives it; None matches the speaker's
    lang: str | None = None  # None takes the script's
    gestures: bool = True
    background: Path | None = None
    model: str | None = None  # as ``prosody_model.load`` takes it
    save_voice: str | None = None  # the name to keep the matched voice under

    @classmethod
    def parse(
        cls,
        script: PathLike | None,
        voice: PathLike | None,
        lang: str | None,
        gestures: bool | str,
        model: PathLike | None,
        background: PathLike | None,
        save_voice: str | None = None,
        *,
        remote: bool = False,
    ) -> Self:
        switch = {"on": True, "true": True, "off": False, "false": False}
        if str(gestures).lower() not in switch:
            raise OptionError(f"gestures cannot be {gestures!r}. Use on or off.")
        options = cls(
            None if script is None else Path(script),
            None if voice is None else find_voice(voice, remote),
            lang,
            switch[str(gestures).lower()],
            None if background is None else Path(background),
            None if model is None else os.fspath(model),
            None if save_voice is None else own_name(save_voice),
        )
        check_savable(options.voice, options.save_voice)
        return options

    @property
    def files(self) -> list[Path]:
        given = (self.script, self.voice, self.background)
        return [path for path in given if isinstance(path, Path)]


def check_savable(voice: str | Path | None, save_voice: str | None) -> None:
    if save_voice and voice in stock_voices():
        raise OptionError(
            f"{voice} is a stock voice, so there is no matched voice to save. "
            "Leave out --voice or --save-voice."
        )


def find_voice(voice: PathLike, remote: bool = False) -> str | Path:
    """A stock voice's name, or the file of a saved voice, a plan or a recording.

    For a ``remote`` dub, a name that is not known here may be one that the cluster knows.
    """
    name = as_name(voice) if isinstance(voice, str) else None
    if name and name in stock_voices():
        return name
    if name and (saved := saved_voices.listed().get(name)):
        return saved
    # Not Path's tests, which raise for a name that is too long.
    if name and remote and not os.path.isfile(voice):  # noqa: PTH113
        return name
    if os.path.exists(voice):  # noqa: PTH110
        return Path(voice)
    raise unknown(os.fspath(voice), saved_voices.listed())
