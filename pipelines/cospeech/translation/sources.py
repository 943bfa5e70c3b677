"""The languages that can be translated from: those that the detector or Whisper knows."""

import re
from contextlib import suppress

from cospeech.errors import OptionError
from cospeech.language import language
from cospeech.language.guess import detectable

# Other codes, and dialects, that the translation models know by one code.
_KNOWN_AS = {"jw": "jv", "iw": "he", "fil": "tl", "nb": "no", "nn": "no"}
_KNOWN_AS |= {"arz": "ar", "ary": "ar", "wuu": "zh", "yue": "zh", "uzs": "uz"}


def usual_code(code: str) -> str:
    return _KNOWN_AS.get(code, code)


def source_language(name: str) -> str:
    """The ISO code for a code, a locale or an English name, in any case."""
    with suppress(OptionError):
        return language(name).iso
    name = name.strip().lower()
    code = usual_code(re.split(r"[-_.]", name)[0])
    if code in detectable():
        return code
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    if name in TO_LANGUAGE_CODE or code in TO_LANGUAGE_CODE.values():
        return usual_code(TO_LANGUAGE_CODE.get(name, code))
    raise OptionError(
        f"--from names {name!r}, a language that cospeech does not know. "
        "Use a code or an English name, such as de or German."
    )


def whisper_code(source: str) -> str:
    from transformers.models.whisper.tokenization_whisper import LANGUAGES

    for code in (source, *(code for code in LANGUAGES if usual_code(code) == source)):
        if code in LANGUAGES:
            return code
    raise OptionError(f"Whisper cannot transcribe {source!r}. Give the words with --script.")
