"""A glossary: how names and terms are said, and translated."""

from collections.abc import Sequence
from pathlib import Path

from cospeech.plan import Term


def read_glossary(path: Path) -> tuple[Term, ...]:
    raise NotImplementedError


def terms_in(text: str, glossary: Sequence[Term]) -> tuple[Term, ...]:
    """The entries that change how this text is said."""
    return tuple(one for one in glossary if one.say and one.term.lower() in text.lower())
