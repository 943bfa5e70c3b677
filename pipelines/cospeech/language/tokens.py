"""A text as words to be spoken."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from cospeech.language.align import phonemize_words
from cospeech.language.alphabet import VOWELS, count_syllables, to_kokoro, with_stress
from cospeech.language.characters import is_foreign
from cospeech.language.grammar import boundary, is_content
from cospeech.language.lexicon import lexicon
from cospeech.language.offered import Language
from cospeech.language.reading import STAND_IN, read_aloud, stand_in
from cospeech.language.saying import possessive, said, share_out
from cospeech.language.terms import ELISION, find_terms
from cospeech.plan import Term

_LETTERS = r"\p{L}[\p{L}\p{M}]*"
# eSpeak NG knows the names of these symbols. Any other is decoration.
_PART = regex.compile(
    rf"(?<word>{_LETTERS}(?:['-]{_LETTERS})*|\d+|[%+=±÷≤≥√∞°§\p{{Sc}}])|[;:,.!?—…\"()“”]"
)
_TERM = regex.compile(
    rf"(?<elision>\b{ELISION})?(?<mask>{STAND_IN.pattern})(?<possessive>'[sS]\b)?"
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
    given: bool = False  # its phonemes are a glossary's
    bound: bool = False  # its term goes on in the next word


def pronounce(text: str, language: Language, glossary: Sequence[Term] = ()) -> tuple[Token, ...]:
    """One token for each word. What has no sound of its own joins its neighbour's token."""
    written = text.split()
    masked, given = _mask(" ".join(written), language, glossary)
    parts = _parts(masked.split(), language, given)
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


def _mask(text: str, language: Language, glossary: Sequence[Term]) -> tuple[str, dict[str, _Part]]:
    """The text with a stand-in for each word of a term, and how each stand-in is said."""

    def read(respelling: str) -> list[str]:
        return [part.phonemes for part in _parts(respelling.split(), language, {}) if part.word]

    given: dict[str, _Part] = {}
    for found in reversed(find_terms(text, (entry for entry in glossary if entry.say))):
        words, masks = text[found.start : found.end].split(), []
        shares = share_out(said(found.entry, language, read), len(words))
        for at, (word, phonemes) in enumerate(zip(words, shares, strict=True), 1):
            masks.append(stand_in(len(given), word))
            content = word.isupper() or is_content(word, lexicon(language.iso))
            bound = any(shares[at:])
            given[masks[-1].lower()] = _Part(0, word, phonemes, content, given=True, bound=bound)
        text = text[: found.start] + " ".join(masks) + text[found.end :]
    return text, given


def _parts(written: Sequence[str], language: Language, given: Mapping[str, _Part]) -> list[_Part]:
    parts = []
    for owner, line in enumerate(read_aloud(written, language)):
        done = 0
        for term in _TERM.finditer(line):
            if part := given.get(term["mask"].lower()):
                parts += _split(owner, line, language, done, term.start())
                parts.append(replace(part, owner=owner, phonemes=_affixed(part, term, language)))
                done = term.end()
        parts += _split(owner, line, language, done, len(line))
    return _sound(parts, language)


def _affixed(part: _Part, term: regex.Match[str], language: Language) -> str:
    phonemes = part.phonemes
    if term["elision"]:
        (ipa,) = phonemize_words([term["elision"] + "a"], language.espeak_voice)
        phonemes = regex.sub("[ˈˌ]|.ː?$", "", to_kokoro(ipa, language)) + phonemes
    return possessive(phonemes) if phonemes and term["possessive"] else phonemes


def _split(owner: int, said: str, language: Language, start: int, end: int) -> list[_Part]:
    known = lexicon(language.iso)
    matches = list(_PART.finditer(said, start, end))
    several = sum(bool(match["word"]) for match in matches) > 1
    parts: list[_Part] = []
    for match in matches:
        word = match["word"]
        if not word:
            opens = not start and not parts and match.end() < len(said)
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
        words = [_in_phrase(part) for part in phrase if part.word]
        ipa = iter(phonemize_words(words, language.espeak_voice))
        for part in phrase:
            phonemes = to_kokoro(next(ipa), language) if part.word else part.phonemes
            if part.given:
                phonemes = part.phonemes
            elif part.content:
                phonemes = with_stress(phonemes, language)
            if phonemes:
                sounded.append(replace(part, phonemes=phonemes))
    return sounded


def _in_phrase(part: _Part) -> str:
    """A word's neighbours need to know only whether it starts with a vowel."""
    if not part.given:
        return part.word
    return "alma" if part.phonemes.lstrip("ˈˌ")[:1] in VOWELS else "palma"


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
    pause = boundary(parts[last].word, marks, next_words, lexicon(language.iso))
    return Token(
        text=text,
        phonemes=phonemes,
        stresses=tuple(stresses),
        syllables=sum(count_syllables(part.phonemes, language) for part in parts if part.word),
        boundary=0.0 if parts[last].bound else pause,
        romanised=is_foreign(text, language) and not any(part.given for part in parts),
    )
