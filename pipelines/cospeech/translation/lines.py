"""A script's lines in another language."""

from collections.abc import Sequence
from itertools import batched, chain, islice

from cospeech.language import Language
from cospeech.plan import Note, Term
from cospeech.progress import track
from cospeech.script import Cue
from cospeech.translation.drafts import Draft, clauses, draft
from cospeech.translation.fit import fittest, good_options
from cospeech.translation.network import Network
from cospeech.translation.passages import passages, sentences, share_out
from cospeech_models.slots import GAP_S, MAX_DELAY_S, SLACK_S
from cospeech_models.timing import FASTEST

_AT_ONCE = 64  # passages, whose sentences are batched by length
MAX_NOTES = 20


def translate(
    lines: Sequence[Cue],
    network: Network,
    language: Language,
    glossary: Sequence[Term],
    duration_s: float,
) -> tuple[list[Cue], list[Note]]:
    """The lines, each with its ``source_text``, and notes on the doubtful ones."""
    runs = list(passages(lines))
    drafts = chain.from_iterable(
        _drafts(some, network, glossary) for some in batched(runs, _AT_ONCE, strict=False)
    )
    limits_s = [*(run[0].start_s - GAP_S for run in runs[1:]), duration_s]
    translated, doubts, free_s = list[Cue](), [], 0.0
    for run, limit_s, drafted in zip(
        runs, limits_s, track("Translating", drafts, len(runs)), strict=True
    ):
        start_s = max(run[0].start_s, min(free_s, run[0].start_s + MAX_DELAY_S))
        room_s = max(limit_s, run[-1].end_s) - start_s - SLACK_S
        choices = [good_options(one.candidates, language, glossary) for one in drafted]
        texts, free_s = [], start_s + SLACK_S + GAP_S
        for at, options in enumerate(choices):
            share = options[0].seconds() / sum(later[0].seconds() for later in choices[at:])
            chosen = fittest(options, share * room_s)
            texts.append(chosen.text)
            room_s -= min(chosen.seconds(), max(share * room_s, chosen.seconds(FASTEST)))
            free_s += chosen.seconds(FASTEST)
        translated += share_out(" ".join(texts), run)
        doubts += [f"at {run[0].start_s:.1f} s {one.doubt}" for one in drafted if one.doubt]
    return translated, _notes(list(dict.fromkeys(doubts)))


def _drafts(
    runs: Sequence[Sequence[Cue]], network: Network, glossary: Sequence[Term]
) -> list[list[Draft]]:
    texts = [
        [clause for sentence in sentences(run) for clause in clauses(sentence, network, glossary)]
        for run in runs
    ]
    drafts = iter(draft(list(chain.from_iterable(texts)), network, glossary))
    return [list(islice(drafts, len(some))) for some in texts]


def _notes(doubts: Sequence[str]) -> list[Note]:
    messages = [f"The translation {doubt}. Check it." for doubt in doubts[:MAX_NOTES]]
    if more := doubts[MAX_NOTES:]:
        messages.append(f"{len(more)} more translations are doubtful. Try another --translator.")
    return [Note(kind="translation", message=message) for message in messages]
