"""Candidate translations of sentences, in which the glossary's terms have survived."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

import regex

from cospeech.language.reading import is_shouted
from cospeech.language.terms import find_terms
from cospeech.plan import Term
from cospeech.script.words import is_spoken
from cospeech.translation.network import Candidate, Network

# What a model would take for one of its own tokens: </s>, <2de>, >>deu<<, __de__.
_CONTROL = regex.compile(r"(?:</?|>>|__)(\w+)(?:>|<<|__)")
_NAME = regex.compile(r"\b(?=\p{Latin}*[^\P{Latin}a-zA-Z])\p{Lu}[\p{Latin}\p{M}]*\b")
_TYPOGRAPHY = str.maketrans("’‘“”", "''\"\"")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
# A translation's length over its source's, past which something was lost or made up.
_SHORTEST, _LONGEST, _LEEWAY_CHARS = 0.5, 3.0, 12


@dataclass(frozen=True)
class Draft:
    candidates: list[Candidate]  # the likeliest first
    doubt: str | None = None  # why its reader should check it


@dataclass(frozen=True)
class _Sentence:
    around: list[str]  # the text before, between and after the terms
    terms: list[str]  # as the translation must have them

    def filled(self, terms: Sequence[str]) -> str:
        return "".join(a + b for a, b in zip(self.around, [*terms, ""], strict=True))

    @property
    def masks(self) -> list[str]:
        """Models copy what looks like the name of a product."""
        text = self.filled(self.terms)
        return list(islice((f"X{n}" for n in count(1) if f"X{n}" not in text), len(self.terms)))


def clauses(sentence: str, network: Network, glossary: Sequence[Term]) -> list[str]:
    """The sentence, cut after whatever the model could take for the name of another task."""
    sentence = _CONTROL.sub(r" \1 ", sentence)
    if not network.takes_orders:
        return [sentence]
    terms = find_terms(sentence, glossary)
    cuts = [
        colon.end()
        for colon in regex.finditer(r"(?<!\d):(?!//)|:(?=\s)", sentence)
        if not any(term.start <= colon.start() < term.end for term in terms)
    ]
    pieces = (sentence[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True))
    return [piece for piece in pieces if piece]


def draft(texts: Sequence[str], network: Network, glossary: Sequence[Term]) -> list[Draft]:
    """Terms are first written into the source, so that the words around them can agree with them.

    If the model changes one, they are masked. If it drops a mask, it gets only what is between.
    """
    # A term's translation counts, even if a later entry gives only how to say it.
    kept = [one for one in glossary if one.say] + [one for one in glossary if one.translation]
    sentences = [_sentence(text, network, kept) for text in texts]
    drafts: dict[int, Draft] = {}
    for masked in (False, True):
        todo = {
            i: one
            for i, one in enumerate(sentences)
            if i not in drafts and any(map(is_spoken, one.around)) and (one.terms or not masked)
        }
        inputs = [one.filled(one.masks if masked else one.terms) for one in todo.values()]
        for (i, one), candidates in zip(todo.items(), _translate(inputs, network), strict=True):
            whole = [_unmasked(each, one) for each in candidates] if masked else candidates
            if whole := [each for each in whole if _has_terms(each.text, one.terms)]:
                drafts[i] = _judged(one.filled(one.terms), whole)
    return [drafts.get(i) or _piecemeal(one, network) for i, one in enumerate(sentences)]


def _sentence(text: str, network: Network, glossary: Sequence[Term]) -> _Sentence:
    # A name with a letter that the model lacks would come back without it.
    names = [Term(term=name) for name in _NAME.findall(text) if not network.can_spell(name)]
    found = find_terms(text, [*names, *glossary])
    starts, ends = [one.start for one in found], [one.end for one in found]
    around = [text[a:b] for a, b in zip([0, *ends], [*starts, len(text)], strict=True)]
    if is_shouted(text) and " " in text:
        around = [around[0].capitalize(), *map(str.lower, around[1:])]
    terms = [one.entry.translation or text[one.start : one.end] for one in found]
    return _Sentence([piece.translate(_TYPOGRAPHY) for piece in around], terms)


def _translate(texts: Sequence[str], network: Network) -> list[list[Candidate]]:
    """A last colon is kept from the model."""
    results = network.translate([text.removesuffix(":") for text in texts])
    return [
        [
            replace(one, text=one.text.rstrip(" .:") + ":") if text.endswith(":") else one
            for one in candidates
            if is_spoken(one.text)
        ]
        for text, candidates in zip(texts, results, strict=True)
    ]


def _unmasked(candidate: Candidate, sentence: _Sentence) -> Candidate:
    terms = dict(zip(sentence.masks, sentence.terms, strict=True))
    text = regex.sub(r"\bX\d+\b", lambda mask: terms.get(mask[0], mask[0]), candidate.text)
    return replace(candidate, text=text)


def _has_terms(text: str, terms: Sequence[str]) -> bool:
    wanted = Counter(term.casefold() for term in terms)
    found = find_terms(text, [Term(term=term) for term in terms])
    return wanted <= Counter(one.entry.term.casefold() for one in found)


def _judged(source: str, candidates: list[Candidate]) -> Draft:
    chars = len(source) + 2 * len(_UNSPACED.findall(source))
    least, most = _SHORTEST * (chars - _LEEWAY_CHARS), _LONGEST * chars + _LEEWAY_CHARS
    if not (likely := [one for one in candidates if least <= len(one.text) <= most]):
        return Draft(candidates[:1], "is far shorter or longer than its source")
    if not (exact := [one for one in likely if figures(one.text) == figures(source)]):
        return Draft(likely, "has other figures than its source")
    likely = exact
    if likely[0].text.casefold() == source.casefold() and len(source.split()) > 3:
        return Draft(likely, "is the same as its source")
    return Draft(likely)


def figures(text: str) -> list[int]:
    return sorted(map(int, regex.findall(r"\d", text)))


def _piecemeal(sentence: _Sentence, network: Network) -> Draft:
    """The last resort, which loses no term and no sentence."""
    if not any(map(is_spoken, sentence.around)):
        return Draft([Candidate(sentence.filled(sentence.terms), 0)])
    if not sentence.terms:
        return Draft([Candidate(sentence.around[0], 0)], "failed, so the source is spoken")
    around = list(sentence.around)
    spoken = [i for i, piece in enumerate(around) if is_spoken(piece)]
    for i, found in zip(spoken, _translate([around[i] for i in spoken], network), strict=True):
        text = found[0].text if found else around[i]
        around[i] = f" {text if i == len(around) - 1 else text.rstrip('.')} "
    text = " ".join(replace(sentence, around=around).filled(sentence.terms).split())
    return Draft([Candidate(text, 0)], "was made in pieces, to keep the glossary's terms")
