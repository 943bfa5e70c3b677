"""A text as words to be spoken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from cospeech.language.align import phonemize_words
from cospeech.language.alphabet import count_syllables, to_kokoro, with_stress
from cospeech.language.characters import is_foreign
from cospeech.language.grammar import boundary, is_content
from cospeech.language.lexicon import lexicon
from cospeech.language.offered import Language
from cospeech.language.reading import read_aloud
from cospeech.plan import Term

_LETTERS = r"\p{L}[\p{L}\p{M}]*"
# eSpeak NG knows the names of these symbols. Any other is decoration.
_PART = regex.compile(
    rf"(?<word>{_LETTERS}(?:['-]{_LETTERS})*|\d+|[%+=±÷≤≥√∞°§\p{{Sc}}])|[;:,.!?—…\"()“”]"
)
_OPENING = regex.compile(r"[(\[“«„¿¡]+")
_QUOTES = ("“", "”")


@dataclass(frozen=True)
class Token:
    """One written word, as it is spoken."""

    text: str
    phonemes: str
    stresses: tuple[int, ...]  # indexes in `phonemes` of the vowels that may take an accent
    syllables: int
    boundary: float  # how good a place the word's end is for a pause, from 0 to 1
    romanised: bool  # written in letters that the language lacks, so its sound is a guess


@dataclass(frozen=True)
class _Part:
    """One spoken word or one punctuation mark."""

    owner: int  # the index of the written word that it is part of
    word: str  # empty for a mark
    phonemes: str = ""
    content: bool = False


def pronounce(text: str, language: Language, glossary: Sequence[Term] = ()) -> tuple[Token, ...]:
    """One token for each word. What has no sound of its own joins its neighbour's token."""
    written = text.split()
    said = read_aloud(written, language)
    parts = [part for i, line in enumerate(said) for part in _split(i, line, language)]
    parts = _sound(parts, language)
    if not any(part.word for part in parts):
        return ()
    hosts = _hosts(written, {part.owner for part in parts if part.word})
    texts = [
        " ".join(written[i] for i in group)
        for _, group in groupby(range(len(written)), hosts.__getitem__)
    ]
    groups = [list(group) for _, group in groupby(parts, lambda part: hosts[part.owner])]
    return tuple(
        _token(each, groups[i], [p for group in groups[i + 1 : i + 3] for p in group], language)
        for i, each in enumerate(texts)
    )


def _split(owner: int, said: str, language: Language) -> list[_Part]:
    known = lexicon(language.iso)
    matches = list(_PART.finditer(said))
    several = sum(bool(match["word"]) for match in matches) > 1
    parts: list[_Part] = []
    for match in matches:
        word = match["word"]
        if not word:
            opens = not parts and match.end() < len(said)
            parts.append(_Part(owner, "", match[0].replace('"', "“" if opens else "”")))
            continue
        if several or word != "I":  # alone, it is the pronoun
            word = known.respellings.get(word) or known.respellings.get(word.lower(), word)
        # Of a spelled acronym, only the last letter is stressed.
        spelling = len(match[0]) == 1 and regex.match(r" \p{Lu}\b", said, pos=match.end())
        content = is_content(word, known) and not (spelling and match[0].isupper())
        parts.append(_Part(owner, word, content=content))
    return parts


def _sound(parts: Sequence[_Part], language: Language) -> list[_Part]:
    """Give the words their phonemes, a phrase at a time, and leave out those that have none."""
    sounded = []
    # Quotation marks do not interrupt the speech: 'an "apple"' is read as 'an apple'.
    for _, group in groupby(parts, lambda part: bool(part.word) or part.phonemes in _QUOTES):
        phrase = list(group)
        ipa = iter(phonemize_words([p.word for p in phrase if p.word], language.espeak_voice))
        for part in phrase:
            phonemes = to_kokoro(next(ipa), language) if part.word else part.phonemes
            if part.content:
                phonemes = with_stress(phonemes, language)
            if phonemes:
                sounded.append(replace(part, phonemes=phonemes))
    return sounded


def _hosts(written: Sequence[str], sounded: set[int]) -> list[int]:
    """For each written word, a number that it shares with the others of its token."""
    hosts = []
    host, waiting, last = 0, True, max(sounded)
    for i, word in enumerate(written):
        opens = i in sounded or (_OPENING.fullmatch(word) and i < last)
        if opens and not waiting:
            host, waiting = host + 1, True
        waiting = waiting and i not in sounded
        hosts.append(host)
    return hosts


def _token(text: str, parts: list[_Part], following: list[_Part], language: Language) -> Token:
    phonemes, stresses, spoken = "", list[int](), False
    for part in parts:
        if part.word and spoken and phonemes[-1] not in "(“":
            phonemes += " "
        if part.content:
            stresses += [len(phonemes) + mark.end() for mark in regex.finditer("ˈ", part.phonemes)]
        # A word that takes no accent beside those that do is not to stand out either.
        weak = part.word and not part.content and any(each.content for each in parts)
        phonemes += part.phonemes.replace("ˈ", "ˌ") if weak else part.phonemes
        spoken = spoken or bool(part.word)

    last = max(i for i, part in enumerate(parts) if part.word)
    after = [*parts[last + 1 :], *following]
    gap = next((i for i, part in enumerate(after) if part.word), len(after))
    marks = "".join(part.phonemes for part in after[:gap])
    next_words = [part.word for part in after if part.word]
    return Token(
        text=text,
        phonemes=phonemes,
        stresses=tuple(stresses),
        syllables=sum(count_syllables(part.phonemes, language) for part in parts if part.word),
        boundary=boundary(parts[last].word, marks, next_words, lexicon(language.iso)),
        romanised=is_foreign(text, language),
    )
