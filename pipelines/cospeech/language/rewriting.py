"""Rewriting text that has one written word on each line, without changing the number of lines."""

from collections.abc import Callable, Iterable
from itertools import zip_longest

import regex

type Match = regex.Match[str]

START = r"(?<![\p{L}\p{M}\d])"
END = r"(?![\p{L}\p{M}\d])"


def rewrite(pattern: str, say: Callable[[Match], str] | str, text: str) -> str:
    """Replace each match. The words of a match are shared out over the lines that it covered."""

    def replace(match: Match) -> str:
        said = match.expand(say) if isinstance(say, str) else say(match)
        if said.count("\n") == match[0].count("\n"):
            return said
        breaks = regex.findall(r"\n+", match[0])
        lines = said.replace("\n", " ").rsplit(" ", len(breaks))
        return "".join(line + end for line, end in zip_longest(lines, breaks, fillvalue=""))

    return regex.sub(pattern, replace, text)


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for any of the spellings, the longest first."""
    escaped = (regex.escape(each) for each in sorted(spellings, key=len, reverse=True))
    return "(?:" + ("|".join(escaped).replace(r"\ ", r"\s") or "(?!)") + ")"
