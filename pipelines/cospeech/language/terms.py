"""Where a glossary's terms stand in a text."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import regex

from cospeech.plan import Term

MAX_TERMS = 20_000

_ATOM = regex.compile(r"[\p{L}\p{M}\d]+|\S")
_PLAIN = str.maketrans("’‘ʼ‐‑", "'''--")
ELISION = r"(?i:[cdjlmnst]|\p{L}*qu|\p{L}+ll|un|quest)'"
# "Don" is not in "don't", nor "3" in "3.5", but "Amiens" is in "d'Amiens" and "Amiens's".
_JOINED_BEFORE = regex.compile(rf"(?<=\w[.'_@]|\d[,:])(?<!\b{ELISION})\w")
_JOINED_AFTER = regex.compile(r"(?<=\w)(?:[._@]\w|'(?![sS]\b)\w)|(?<=\d)[,:]\d")
_INNER_CAPITAL = regex.compile(r"[\p{L}\p{M}\d]\p{Lu}")


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    entry: Term


def find_terms(text: str, glossary: Iterable[Term]) -> list[Found]:
    """In the text's order. Of terms that overlap the longest wins, and then the later entry."""
    atoms = list(_ATOM.finditer(text))
    places: dict[str, list[int]] = {}
    for at, atom in enumerate(atoms):
        places.setdefault(_plain(atom[0]).casefold(), []).append(at)
    found = []
    for entry in [entry for entry in glossary if _shape(entry.term)[0] in places]:
        first, count = _shape(entry.term)
        for at in places[first]:
            start, end = atoms[at].start(), atoms[min(at + count, len(atoms)) - 1].end()
            if is_term(text[start:end], entry.term):
                found.append(Found(start, end, entry))
    plain, taken, kept = text.translate(_PLAIN), set[int](), []
    found.reverse()
    for one in sorted(found, key=lambda one: one.start - one.end):
        inside = _JOINED_BEFORE.match(plain, one.start) or _JOINED_AFTER.match(plain, one.end)
        if not inside and taken.isdisjoint(range(one.start, one.end)):
            taken.update(range(one.start, one.end))
            kept.append(one)
    return sorted(kept, key=lambda one: one.start)


def is_term(written: str, term: str) -> bool:
    """Case matters only in a term such as "US" or "iOS"."""
    written, term = _plain(written), _plain(term)
    if term.isupper() or _INNER_CAPITAL.search(term):
        return written == term
    return written.casefold() == term.casefold()


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN).split())


@lru_cache(maxsize=2 * MAX_TERMS)
def _shape(term: str) -> tuple[str, int]:
    """A term's first word or mark, and how many it has."""
    atoms = _ATOM.findall(_plain(term).casefold())
    return (atoms[0] if atoms else ""), len(atoms)
