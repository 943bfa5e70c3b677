"""Of a sentence's good translations, the one that best fits its time."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from cospeech.language import Language, pronounce
from cospeech.language.grammar import CLAUSE_MARK
from cospeech.plan import Term
from cospeech.translation.drafts import figures
from cospeech.translation.network import Candidate
from cospeech_models.timing import FASTEST, shortest_s

# Fitted to the neutral readings of each language's default voice.
_LINE_S = 0.3
_PHONEME_S = {
    "en-us": 0.071,
    "en-gb": 0.068,
    "es": 0.064,
    "fr": 0.079,
    "it": 0.065,
    "pt": 0.066,
    "hi": 0.075,
}
MARGIN = 0.25  # how much less likely than the best a good candidate may be, in nats a token
_LEAST_SHARE = 0.7  # of the best candidate's length
# What running faster than neutral costs in those nats, and then running past the fastest rate.
_HURRY_COST, _RUSH_COST = 0.5, 3.0
_NEGATIONS = {
    "en": r"not|no|never|nothing|nobody|none|neither|without|cannot|\w+n't",
    "es": "no|nunca|nada|nadie|ning[uú]n[oa]?|jamás|ni|sin",
    "fr": "ne|n(?=')|pas|jamais|rien|aucune?|sans|non",
    "it": "non|mai|niente|nulla|nessun[oa]?|senza",
    "pt": "não|nunca|nada|ninguém|nenhuma?|jamais|nem|sem",
    "hi": "नहीं|न|मत|बिना",
}


@dataclass(frozen=True)
class Option:
    text: str
    score: float
    length_s: float  # of its neutral reading, pauses aside
    pauses: int
    content: frozenset[str]  # the words that carry its meaning
    facts: tuple[object, ...]  # what no shorter wording may change

    def seconds(self, rate: float = 1) -> float:
        return shortest_s(self.length_s, self.pauses, rate)


def good_options(
    candidates: Sequence[Candidate], language: Language, glossary: Sequence[Term]
) -> list[Option]:
    """The likeliest candidate, then those that are other wordings of it and not abridgements."""
    near = [one for one in candidates if one.score >= candidates[0].score - MARGIN]
    best, *others = (_option(one, language, glossary) for one in near)
    return [best] + [
        one
        for one in others
        if one.facts == best.facts
        and not one.content < best.content
        and len(one.content) >= len(best.content) - 1 - len(best.content) // 8
        and one.length_s >= _LEAST_SHARE * best.length_s
    ]


def fittest(options: Sequence[Option], room_s: float) -> Option:
    def cost(option: Option) -> float:
        hurry, rush = (max(0, option.seconds(rate) / max(room_s, 0.1) - 1) for rate in (1, FASTEST))
        return _HURRY_COST * hurry + _RUSH_COST * rush - option.score

    return min(options, key=cost)


def _option(candidate: Candidate, language: Language, glossary: Sequence[Term]) -> Option:
    tokens = pronounce(candidate.text, language, glossary)
    phonemes = sum(len(regex.sub(r"[^\p{L}]|[ˈˌ]", "", token.phonemes)) for token in tokens)
    text = candidate.text.lower().replace("’", "'")
    content = (regex.findall(r"\w+", token.text.lower()) for token in tokens if token.stresses)
    return Option(
        candidate.text,
        candidate.score,
        _LINE_S + phonemes * _PHONEME_S[language.code],
        sum(token.boundary >= CLAUSE_MARK for token in tokens[:-1]),
        frozenset(words[-1] for words in content if words),
        (
            bool(regex.search(rf"\b(?:{_NEGATIONS[language.iso]})\b", text)),
            "?" in text,
            figures(text),
        ),
    )
