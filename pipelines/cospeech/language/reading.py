"""Written words as a person would say them.

The rules rewrite one string that has a written word on each line. They may look across lines
but keep their number, so whatever is said can be traced to the word that it was written as.
"""

from collections.abc import Sequence

import regex

from cospeech.language.abbreviations import read_abbreviations, read_addresses, read_capitals
from cospeech.language.characters import plain
from cospeech.language.english_numbers import read_english_forms, spell_english_numbers
from cospeech.language.lexicon import lexicon
from cospeech.language.numbers import read_digits, read_quantities
from cospeech.language.offered import Language
from cospeech.language.other_numbers import agree_in_gender, read_other_forms

# A word that no rule rewrites, which holds the place of a glossary's term.
STAND_IN = regex.compile(r"[Zz]zq([a-j]+)qzz")


def stand_in(number: int, written: str) -> str:
    letters = "".join(chr(ord("a") + int(digit)) for digit in str(number))
    return f"{'Z' if written[:1].isupper() else 'z'}zq{letters}qzz"


def read_aloud(words: Sequence[str], language: Language) -> list[str]:
    """What is said for each word, with its punctuation; "" if its neighbour says it."""
    text = "\n".join(plain(word, language) for word in words)
    english = language.iso == "en"
    shouted = is_shouted(STAND_IN.sub("", text))
    text = read_addresses(text, language)
    text = (read_english_forms if english else read_other_forms)(text, language)
    text = read_quantities(text, language)
    text = read_abbreviations(text, language, shouted)
    text = read_capitals(text, language, shouted)
    text = _read_symbols(read_digits(text, language), language)
    text = (spell_english_numbers if english else agree_in_gender)(text, language)
    return [" ".join(line.split()) for line in text.split("\n")]


def is_shouted(text: str) -> bool:
    """Whether the text is set in capitals, so that they say nothing about a word."""
    return len(regex.findall(r"\p{Lu}", text)) > 3 * len(regex.findall(r"\p{Ll}", text))


def _read_symbols(text: str, language: Language) -> str:
    symbols = lexicon(language.iso).symbols
    text = regex.sub(r"\.{2,}", "…", text)
    text = regex.sub(r"(?m)-{2,}|(?<!\p{L})–|–(?!\p{L})|^-$", "—", text)
    # Elsewhere these are arrows, a change of speaker or decoration.
    between = r"(?<=[\p{L}\d]\s?)[<>](?=\s?[\p{L}\d])|[<>~](?=\d)"
    return regex.sub(rf"[&@×÷≈=≤≥√∞§]|{between}", lambda m: f" {symbols.get(m[0], m[0])} ", text)
