"""What can be refused before any model runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cospeech.errors import OptionError, ScriptError
from cospeech.glossary import read_glossary
from cospeech.language import LANGUAGES, Language, guess_language, language
from cospeech.media.probe import MAX_DURATION_S, Media
from cospeech.media.sound import check_sound
from cospeech.options import Options
from cospeech.script import Cue, Script, read_script
from cospeech.translation.choice import check_translator
from cospeech.translation.sources import source_language, usual_code, whisper_code
from cospeech.voice_files import is_voice_file, read_voice

MOST_CHARS_PER_S = 25  # rushed speech


@dataclass(frozen=True)
class Checked:
    """What is known without listening."""

    script: Script | None
    spoken: Language | None  # the language to speak
    source: str | None  # the ISO code of the words' own


def check_shared(options: Options) -> Checked:
    """The options that depend on neither the video nor the script."""
    spoken = language(options.lang) if options.lang else None
    source = source_language(options.from_lang) if options.from_lang else None
    if isinstance(options.voice, Path):
        (read_voice if is_voice_file(options.voice) else check_sound)(options.voice)
    if options.background:
        check_sound(options.background)
    if options.glossary:
        read_glossary(options.glossary)
    return _with_translator(options, Checked(None, spoken, source))


def check(media: Media, options: Options) -> Checked:
    shared = check_shared(options)
    spoken, source = shared.spoken, shared.source
    script = read_script(options.script) if options.script else None
    if script:
        _check_length(script.cues)
        source = source or _written_in(script)
    elif not media.has_audio:
        raise no_speech(media)
    elif source:
        whisper_code(source)
    if script or source:
        spoken = spoken or language_of(source, options.voice)
    return _with_translator(options, Checked(script, spoken, source))


def _with_translator(options: Options, checked: Checked) -> Checked:
    if options.translator:
        source, spoken = checked.source, checked.spoken
        pair = (source, spoken.iso) if source and spoken and source != spoken.iso else None
        check_translator(options.translator, pair)
    return checked


def no_speech(media: Media) -> ScriptError:
    return ScriptError(f"{media.path} has no speech to transcribe. Give the words with --script.")


def language_of(written: str | None, voice: str | Path | None) -> Language:
    """The text's language. A named voice settles the accent, and texts too short to tell."""
    prefix = voice[0] if isinstance(voice, str) else None
    native = next((one for one in LANGUAGES if one.voice_prefix == prefix), None)
    if native and written in (None, native.iso):
        return native
    try:
        return language(written or "en")
    except OptionError:
        offered = ", ".join(one.code for one in LANGUAGES)
        raise ScriptError(
            f"the words seem to be in the language {written!r}, which cospeech cannot speak. "
            f"Translate them with --lang and one of {offered}, or name their language with --from."
        ) from None


def _written_in(script: Script) -> str | None:
    guessed = guess_language(" ".join(cue.text for cue in script.cues))
    return guessed and usual_code(guessed)


def _check_length(cues: Sequence[Cue]) -> None:
    """A mistyped hour, or a book for a script, would otherwise be dubbed for days."""
    end_s = 0.0
    for cue in sorted(cues, key=lambda cue: cue.start_s):
        end_s = max(end_s, cue.start_s) + len(cue.text) / MOST_CHARS_PER_S
        if end_s > MAX_DURATION_S:
            raise ScriptError(
                f"the dub would pass {MAX_DURATION_S // 3600} hours at {cue.text[:40]!r}. "
                "Check that line's time, or shorten the script."
            )
