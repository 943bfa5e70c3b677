"""Finds where someone else starts to speak, and who."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cospeech.script import vocabulary
from cospeech.script.boundaries import bare, has_stop, leans
from cospeech.script.cues import Cue, Script
from cospeech.script.sounds import BLANK

GAP = rf"[ \t\xa0{BLANK}]"
MARK = r">>++|[-‐–—]++(?![.,$€£]?\d)"
NAME = r"[^\W\d_][\w.'’\u0900-\u0963-]{0,24}+(?: [\w#][\w.'’\u0900-\u0963-]{0,24}+){0,3}"
LABEL = rf"(?P<name>{NAME})(?:{GAP}*+\([^()\n]{{1,30}}\))?{GAP}*+:(?=[\s{BLANK}]|$)"
# A turn opens a row, or follows a sentence within one. ">>" may stand anywhere.
TURN = re.compile(
    rf"(?:^{GAP}*+|(?<=[.!?…।] )(?=>>|- |[A-Z]{{2}})|(?<= )(?=>> [^\d\s]))"
    rf"(?P<mark>{MARK})?{GAP}*+(?:{LABEL})?",
    re.MULTILINE,
)
ROLE = re.compile(r"(?:speaker|narrator|interviewer|host|moderator)(?:[ _]#?\w+)?", re.I)
CONTEXT_CHARS = 80


def identity(name: str) -> str:
    """What "Dr. Lee", "DR LEE" and "dr_lee" have in common."""
    return re.sub(r"[\s._-]", "", name.casefold())


def unify(script: Script) -> Script:
    """The script with each speaker's name as it is first written."""
    names: dict[str, str] = {}

    def renamed(cue: Cue) -> Cue:
        name = " ".join((cue.speaker or "").split())
        return replace(cue, speaker=names.setdefault(identity(name), name) or None)

    cues = tuple(map(renamed, script.cues))
    return replace(script, cues=cues, turns=frozenset(map(renamed, script.turns)))


def find_cast(texts: list[str]) -> frozenset[str]:
    """The labels that this script uses as a habit. "John:" is a name only in such company."""
    labels = Counter(
        identity(found["name"])
        for text in texts
        for found in TURN.finditer(text)
        if _could_be_name(found) and not _next_letter(found).islower()
    )
    count = sum(bool(text.strip()) for text in texts)
    # A glossary also opens each entry with a label, but never comes back to one.
    if labels.total() >= max(2, count) and len(labels) <= max(3, labels.total() / 2):
        return frozenset(labels)
    regulars = {name: times for name, times in labels.items() if times > 1}
    return frozenset(regulars if sum(regulars.values()) >= count / 10 else ())


def find_turns(text: str, cast: frozenset[str]) -> Iterator[tuple[int, int, bool, str | None]]:
    """Each label or mark: its start and end, whether the speaker changes, and the name."""
    opens_with_dash = text.lstrip().startswith("-")
    for found in TURN.finditer(text):
        if _could_be_name(found) and _is_label(found, cast):
            yield found.start(), found.end(), True, found["name"]
        elif mark := found["mark"]:
            start, end = found.span("mark")
            # Before a small letter, a dash carries on the sentence that the last cue began.
            is_reply = opens_with_dash and bool(_before(found))
            goes_on = text[end : end + CONTEXT_CHARS].lstrip()[:1].islower() and not is_reply
            yield start, end, mark[0] == ">" or not goes_on, None


def _before(found: re.Match[str]) -> str:
    before = found.string[max(0, found.start() - CONTEXT_CHARS) : found.start()]
    return before.replace(BLANK, " ").strip()


def _next_letter(found: re.Match[str]) -> str:
    return found.string[found.end() : found.end() + CONTEXT_CHARS].lstrip(f" \n{BLANK}")[:1]


def _could_be_name(found: re.Match[str]) -> bool:
    if not found["name"]:
        return False
    words = found["name"].split()
    first = bare(words[0])
    if first in vocabulary.HEADINGS or bare(words[-1]) in vocabulary.HEADINGS - {"a"}:
        return False
    if first.partition("'")[0] in vocabulary.PRONOUNS | vocabulary.CONJUNCTIONS:
        return False
    return not (words[0][0].islower() or words[-1][0].islower())


def _is_label(found: re.Match[str], cast: frozenset[str]) -> bool:
    name, before = found["name"], _before(found)
    if identity(name) in cast or ROLE.fullmatch(name):
        return True
    if (found["mark"] or "").startswith(">"):
        return True
    if before and not has_stop(before) and leans(before.split()[-1]):
        return False  # "We work with / NASA: ..."
    rest = found.string[found.end() : found.end() + CONTEXT_CHARS]
    # In captions that are all capitals, only a short label stands out.
    is_short = len(name.split()) == 1 or not rest.isupper()
    return name.isupper() and len(name) > 1 and is_short and not _next_letter(found).islower()
