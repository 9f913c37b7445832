"""Which cut of a model provably meets a precision or recall target."""

import math
from dataclasses import dataclass

import numpy as np

from ..objective import Objective
from ..pool import UNLABELLED, Bools, Floats, Pool
from . import alpha_budget
from .draw import AFFORDABLE, CLEAR_GAIN, spread_share
from .fixed_sample_test import census
from .forecast import forecast, worth
from .prevalence import reweighted
from .proof import proven, walks
from .stream import Stream


@dataclass(frozen=True)
class Certificate:
    cut: float | None
    """Rows pass from this score up, in the pool's orientation. None while nothing is proven."""
    promise: str | None = None
    """Exactly what holds for `cut`."""
    unreachable: bool = False
    """Credibly, no useful cut meets the target. This is an estimate and no part of the promise."""
    labels_needed: int | None = None
    """About how many more labels would certify a first cut, or a clearly better one."""
    improvable: bool = False
    """Whether more labels would likely give a clearly better cut than `cut`."""


def certify(pool: Pool, objective: Objective, model: int, chance: Floats) -> Certificate:
    """`chance` is each row's predicted chance of a match. The promise does not rest on it."""
    if np.isnan(pool.scores[:, model]).all():
        return Certificate(None)
    models = pool.served(objective.model)
    studies, _ = alpha_budget.open_studies(
        pool, objective, models if model in models else [model], 1
    )
    outlook = forecast(next(s for s in studies if s.stream.model == model), chance)
    best = best_proven(pool, objective, model)
    if best is None:
        if outlook.unreachable:
            return Certificate(None, unreachable=True)
        return Certificate(None, labels_needed=_labels(pool, objective, outlook.costs.min()))

    stream, cut = best
    better = outlook.worth >= worth(stream, chance)[cut] + CLEAR_GAIN
    cost = outlook.costs[better].min(initial=np.inf)
    needed = _labels(pool, objective, cost) if cost <= AFFORDABLE else None
    promise = _promise(objective, later_rows=stream.horizon < len(pool))
    return Certificate(float(stream.cuts[cut]), promise, False, needed, bool(needed))


def best_proven(pool: Pool, objective: Objective, model: int) -> tuple[Stream, int] | None:
    """The proven cut that flags most under a precision target, and least under a recall target."""
    proofs: list[tuple[Stream, Bools]] = [
        (study.stream, proven(study, walks(study)))
        for study in alpha_budget.studies(pool, objective, model)
    ]
    if counted := census(pool, objective, model):
        proofs.append(counted)
    found = [(stream, int(cut)) for stream, cuts in proofs for cut in np.flatnonzero(cuts)]
    lowest = (objective.kind == "precision") == (objective.positive == "match")
    return (min if lowest else max)(found, key=lambda it: it[0].cuts[it[1]], default=None)


def _labels(pool: Pool, objective: Objective, cost: float) -> int | None:
    """Rows that wait for an answer, and `cost` new ones with those that a batch adds."""
    if math.isinf(cost):  # No end is in sight. As many again will show which way it goes.
        cost = max(len(np.unique(pool.text_ids[pool.counted])), 50)
    unlabelled = pool.labels == UNLABELLED
    waiting = len(np.unique(pool.text_ids[unlabelled & pool.chosen]))
    labels = waiting + cost / (1 - spread_share(objective))
    return (
        min(10 * max(math.ceil(labels / 10), 1), len(np.unique(pool.text_ids[unlabelled]))) or None
    )


def _promise(objective: Objective, later_rows: bool) -> str:
    kind, fate = ("matches", "pass") if objective.positive == "match" else ("mismatches", "fail")
    least = f"at least {100 * objective.value:.6g}% of the"
    claim = f"{least} {kind} will {fate}"
    if objective.kind == "precision":
        claim = f"{least} responses that {fate} will be {kind}"
    source = "from the same source as the imported ones"
    if later_rows:
        source += " (bar the latest few, which were not sampled)"
    if objective.prevalence and reweighted(objective):
        source += f" but with {100 * objective.prevalence:.6g}% {kind}"
    return (
        f"With {100 * objective.confidence:.6g}% confidence, {claim}, in the long run, on future "
        f"rows {source}, as your labellers would judge them. This allows for having looked after "
        "every batch, and for having picked this model and this target from several."
    )
