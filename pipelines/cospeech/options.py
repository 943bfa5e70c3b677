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
MAX_SPEAKERS = 12


@dataclass(frozen=True)
class Options:
    script: Path | None = None  # None transcribes the video
    voice: str | Path | None = None  # as ``find_voice`` gives it; None matches the speaker's
    lang: str | None = None  # None takes the script's
    gestures: bool = True
    background: Path | None = None
    model: str | None = None  # as ``prosody_model.load`` takes it
    save_voice: str | None = None  # the name to keep the matched voice under
    from_lang: str | None = None  # the words' own language; None detects it
    translator: str | None = None  # a model's name or folder; None takes the pair's default
    glossary: Path | None = None
    speakers: int | None = None  # how many people speak; None finds out
    verify: bool = False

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
        from_lang: str | None = None,
        translator: PathLike | None = None,
        glossary: PathLike | None = None,
        speakers: int | str | None = None,
        verify: bool | str = False,
        remote: bool = False,
    ) -> Self:
        options = cls(
            None if script is None else Path(script),
            None if voice is None else find_voice(voice, remote),
            lang,
            _switch("gestures", gestures),
            None if background is None else Path(background),
            None if model is None else os.fspath(model),
            None if save_voice is None else own_name(save_voice),
            from_lang,
            None if translator is None else os.fspath(translator),
            None if glossary is None else Path(glossary),
            None if speakers is None else speaker_count(speakers),
            _switch("verify", verify),
        )
        check_savable(options.voice, options.save_voice)
        return options

    @property
    def files(self) -> list[Path]:
        given = (self.script, self.voice, self.background, self.glossary)
        return [path for path in given if isinstance(path, Path)]


def _switch(name: str, value: bool | str) -> bool:
    states = {"on": True, "true": True, "off": False, "false": False}
    if str(value).lower() not in states:
        raise OptionError(f"{name} cannot be {value!r}. Use on or off.")
    return states[str(value).lower()]


def speaker_count(value: int | str) -> int:
    if str(value) not in map(str, range(1, MAX_SPEAKERS + 1)):
        raise OptionError(f"speakers cannot be {value!r}. Use a number from 1 to {MAX_SPEAKERS}.")
    return int(value)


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
