"""Hypothesis 2: the local entropy of gestures rises with position (section 5.3)."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
from statsmodels.stats.multitest import multipletests

from cospeech.study.regression import Curve, Slope, controlled_slope, plain_slope, smooth
from cospeech.study.table import Table
from cospeech.study.trials import Outcome, Stream, Trial
from cospeech_models.lm.presets import ARCHITECTURES, Architecture

STREAMS: tuple[Stream, ...] = ("raw", "compressed")
MEASURES = ("summed", "averaged")


@dataclass(frozen=True)
class Trend:
    stream: Stream
    architecture: Architecture
    measure: str
    paper: Slope  # the paper's preset and regression, on training and test lines alike
    held_out: Slope  # the same regression, each line scored by a model that never saw its video
    controlled: Slope  # held out, with an intercept for each video and the line's length


@dataclass(frozen=True)
class Test:
    trend: Trend
    adjusted_p: float  # of the controlled slope, by Holm's method over all the tests
    curve: Curve  # held out


@dataclass(frozen=True)
class GestureModel:
    stream: Stream
    architecture: Architecture
    paper_perplexity: float  # on the test lines
    held_out_perplexity: float  # on unseen videos


@dataclass(frozen=True)
class Entropy:
    models: list[GestureModel]
    tests: list[Test]
    # The paper regresses exp(averaged). A few lines rule that, so it is shown but not judged.
    exponentiated: list[Trend]


def entropy_trials(table: Table) -> list[Trial]:
    return [
        trial
        for stream, architecture in product(STREAMS, ARCHITECTURES)
        for trial in (Trial("paper", architecture, stream), *_folds(table, stream, architecture))
    ]


def local_entropy(outcome: Outcome, measure: str) -> np.ndarray:
    if measure == "summed":
        return outcome.nats
    averaged = outcome.nats / outcome.tokens
    return averaged if measure == "averaged" else np.exp(averaged)


def held_out(
    table: Table, outcomes: Mapping[Trial, Outcome], stream: Stream, architecture: Architecture
) -> Outcome:
    """Each line's loss from the fold that tested on its video."""
    nats = np.empty(len(table.lines))
    for trial in _folds(table, stream, architecture):
        rows = table.parts("video", trial.fold).test
        nats[rows] = outcomes[trial].nats[rows]
    return Outcome(nats, outcomes[trial].tokens, np.empty(0))


def examine_entropy(table: Table, outcomes: Mapping[Trial, Outcome]) -> Entropy:
    models, trends, curves, exponentiated = [], [], [], []
    for stream, architecture in product(STREAMS, ARCHITECTURES):
        paper = outcomes[Trial("paper", architecture, stream)]
        unseen = held_out(table, outcomes, stream, architecture)
        models.append(
            GestureModel(
                stream,
                architecture,
                paper.perplexity(table.parts("line").test),
                unseen.perplexity(np.arange(len(table.lines))),
            )
        )
        for measure in (*MEASURES, "exponentiated"):
            entropy = local_entropy(unseen, measure)
            trend = Trend(
                stream,
                architecture,
                measure,
                plain_slope(table, local_entropy(paper, measure)),
                plain_slope(table, entropy),
                controlled_slope(table, entropy),
            )
            if measure in MEASURES:
                trends.append(trend)
                curves.append(smooth(table, entropy))
            else:
                exponentiated.append(trend)
    adjusted = multipletests([trend.controlled.p for trend in trends], method="holm")[1].tolist()
    return Entropy(models, list(map(Test, trends, adjusted, curves, strict=True)), exponentiated)


def _folds(table: Table, stream: Stream, architecture: Architecture) -> list[Trial]:
    return [
        Trial("small", architecture, stream, split="video", fold=fold)
        for fold in range(table.folds)
    ]
