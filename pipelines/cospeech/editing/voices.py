"""What a line's edited voice stands for."""

import os
from pathlib import Path

from cospeech import saved_voices
from cospeech.errors import VoiceError
from cospeech.language import language
from cospeech.options import find_voice
from cospeech.pitch import CEILING_HZ, FLOOR_HZ
from cospeech.plan import MatchedVoice, Plan, Voice
from cospeech.speech.voices import stock_voices
from cospeech.voice_files import is_voice_file, read_voice
from cospeech.voice_names import as_name, unknown


class Troupe:
    """A plan's matched voices, and those that its edits bring in."""

    def __init__(self, plan: Plan, folder: Path | None) -> None:
        """Only with the plan's ``folder`` may a voice name a file."""
        self.voices, self._plan, self._folder = dict(plan.voices), plan, folder
        self._named: dict[str, Voice] = {}

    def resolve(self, asked: Voice | str | None, before: Voice | None) -> Voice:
        """A line that is new has no voice ``before``."""
        if isinstance(asked, str):
            return self._by_name(asked)
        if asked and before and asked != before:
            # A new name alone would change nothing but the accent under a matched voice.
            if asked.model_copy(update={"name": before.name}) == before:
                return self._by_name(asked.name)
            if asked.matched and asked.model_copy(update={"matched": before.matched}) == before:
                return self._by_name(asked.matched)
        voice = asked or before
        assert voice
        return self._checked(voice)

    def _checked(self, voice: Voice) -> Voice:
        if (name := as_name(voice.name)) not in stock_voices():
            raise unknown(voice.name, ())
        if voice.matched is not None and voice.matched not in self.voices:
            raise VoiceError(f"{voice.matched!r} is none of the plan's voices. Use one, or null.")
        if voice.pitch_hz is not None and not FLOOR_HZ <= voice.pitch_hz <= CEILING_HZ:
            raise VoiceError(f"pitch_hz must be from {FLOOR_HZ} to {CEILING_HZ}, or null.")
        return voice.model_copy(update={"name": name})

    def _by_name(self, name: str) -> Voice:
        if name not in self._named:
            self._named[name] = self._find(name)
        return self._named[name]

    def _find(self, name: str) -> Voice:
        if name in self.voices:
            return self._carrying(name, self.voices[name])
        found: str | Path
        if (known := as_name(name)) in (*stock_voices(), *saved_voices.listed()):
            found = find_voice(str(known))
        elif self._folder and os.path.isfile(self._folder / name):  # noqa: PTH113
            found = self._folder / name
        else:
            raise unknown(name, [*self.voices, *saved_voices.listed()])
        if isinstance(found, str):
            return Voice(name=found)
        from cospeech.speech.choice import match_recording

        matched = read_voice(found) if is_voice_file(found) else match_recording(found)
        key = found.name
        while self.voices.setdefault(key, matched) != matched:
            key = f"another {key}"
        return self._carrying(key, matched)

    def _carrying(self, key: str, matched: MatchedVoice) -> Voice:
        from cospeech.speech.casting import nearest_voice

        stock = nearest_voice(matched, language(self._plan.lang))
        return Voice(name=stock.name, pitch_hz=matched.pitch_hz, matched=key)
