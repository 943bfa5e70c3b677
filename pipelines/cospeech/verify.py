"""A check by ear: transcribing each spoken line, to flag those that do not match."""

from collections.abc import Sequence
from pathlib import Path

from cospeech.plan import Line, Term


def verify(
    lines: Sequence[Line], parts: Sequence[Path], lang: str, glossary: Sequence[Term]
) -> list[Line]:
    """The lines, with a ``misheard`` note on those that need one."""
    raise NotImplementedError
