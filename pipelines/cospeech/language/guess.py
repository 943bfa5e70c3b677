"""The language that a text is written in."""

from collections import Counter
from typing import Any

import regex

_SAMPLE_CHARS = 5000
_MIN_WORDS = 4
_SURE = 0.9
_NO_LANGUAGE = "zxx"
# Neighbours that the model cannot tell from a language we speak in a sentence or two.
_READ_AS = {"pcm": "en", "an": "es", "ext": "es", "gl": "pt", "wa": "fr", "vec": "it", "lij": "it"}


def guess_language(text: str) -> str | None:
    """An ISO 639 code, also of a language that we do not speak; None if the text cannot tell."""
    sample = text[:_SAMPLE_CHARS].lower()
    latin = len(regex.findall(r"\p{Latin}", sample))
    other_script = len(regex.findall(r"\p{L}", sample)) > 2 * latin
    if not other_script and len(regex.findall(r"\p{L}{2,}", sample)) < _MIN_WORDS:
        return None

    shares: Counter[str] = Counter()
    for code, share in _identifier().rank(sample):
        shares[_READ_AS.get(code, code)] += share
    code, share = shares.most_common(1)[0]
    # Whatever another script's language is, it is not the English that None would fall back on.
    return code if code != _NO_LANGUAGE and (share >= _SURE or other_script) else None


def detectable() -> set[str]:
    return set(_identifier().nb_classes) - {_NO_LANGUAGE}


def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
