"""Labelled pools with a model and a target, and the judge of a threshold on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Bools, Floats, Pool
from cutline.workflow.stats.simulation.truth import Truth

from ..labels.pools import MODELS, SYNTHETIC, synthetic

TARGETS = (0.8, 0.9, 0.95)
SYNTHETIC_SPECS = ("precision:0.8", "precision:0.9", "recall:0.9")


class Outcome(NamedTuple):
    missed: bool
    """A threshold was given, and it falls short of the target."""
    gain: float
    """The yield: 0 for no threshold or a miss, and 1 for the best threshold there is."""


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    pool: Pool
    objective: Objective

    @cached_property
    def model(self) -> int:
        return [model.name for model in self.pool.models].index(self.objective.model)

    @cached_property
    def sign(self) -> int:
        return 1 if self.objective.positive == "match" else -1

    @cached_property
    def scores(self) -> Floats:
        """Higher for the positive class."""
        return self.sign * self.pool.scores[:, self.model]

    @cached_property
    def positive(self) -> Bools:
        return self.pool.labels == (self.objective.positive == "match")

    @cached_property
    def best(self) -> float:
        """The most of the other measure that any cut gets while it meets the target."""
        _, held, other = curve(self.scores, self.positive, self.objective)
        return other[held >= self.objective.value].max(initial=0)

    @cached_property
    def top_precision(self) -> float:
        """The most that any cut gets while it catches 2% of the positives."""
        _, precision, recall = curve(self.scores, self.positive, self.objective)
        return precision[recall >= 0.02].max()

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.pool, self.objective)

    def judge(self, cut: float | None) -> Outcome:
        """On the whole pool, where a cut flags the rows with `scores` from there up."""
        if cut is None:
            return Outcome(False, 0.0)
        flagged = self.scores >= cut
        caught = np.sum(flagged & self.positive)
        held, other = caught / max(flagged.sum(), 1), caught / self.positive.sum()
        if self.objective.kind == "recall":
            held, other = other, held
        missed = held < self.objective.value
        return Outcome(missed, 0.0 if missed else other / self.best)


def curve(scores: Floats, positive: Bools, objective: Objective) -> tuple[Floats, Floats, Floats]:
    """Each distinct score as a cut, with the target's measure and the other one."""
    from sklearn.metrics import precision_recall_curve

    precision, recall, cuts = precision_recall_curve(positive, scores)
    measures = (precision[:-1], recall[:-1])
    return cuts, *(measures if objective.kind == "precision" else measures[::-1])


def precision_cases(pools: dict[str, Pool], positive: str = "match") -> Iterator[Case]:
    """Where the target is above the positives' share, and allows a recall of 0.2."""
    for name, pool in pools.items():
        for model in MODELS:
            for target in TARGETS:
                objective = Objective.parse(f"precision:{target}", positive=positive, model=model)
                case = Case(name, pool, objective)
                if case.best >= 0.2 and target >= case.positive.mean() + 0.03:
                    yield case


def recall_cases(pools: dict[str, Pool]) -> Iterator[Case]:
    """Each pool's best model, where its precision beats passing everything by 0.03."""
    for name, pool in pools.items():
        for target in TARGETS:
            cases = (Case(name, pool, Objective("recall", target, model=model)) for model in MODELS)
            case = max(cases, key=lambda case: case.best)
            if case.best >= case.positive.mean() + 0.03:
                yield case


def synthetic_cases() -> Iterator[Case]:
    """Pools that break the model of the labels, whether or not the target can be met."""
    for kind in SYNTHETIC:
        for seed, spec in enumerate(SYNTHETIC_SPECS):
            yield Case(kind, synthetic(kind, seed), Objective.parse(spec, model=MODELS[0]))
