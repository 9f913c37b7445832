"""Which cut of a model provably meets a precision or recall target."""

import math
from dataclasses import dataclass

import numpy as np

from ..objective import Objective
from ..pool import Floats, Pool
from . import ledger
from .forecast import chance_of_positive, forecast, propose, worth
from .proof import censuses, proven_by_study, reweighted, target_in_file

_CLEAR_GAIN = 0.03
_AFFORDABLE = 200
"""A cut is improvable if this many more labels would likely make a clear gain."""
_USEFUL_RECALL = 0.05


@dataclass(frozen=True)
class Certificate:
    cut: float | None
    """Rows pass from this score up, in the pool's orientation. None while nothing is proven."""
    promise: str | None = None
    """Exactly what holds for `cut`."""
    unreachable: bool = False
    """Credibly, no cut meets the target. This is an estimate and no part of the promise."""
    labels_needed: int | None = None
    """About how many more labels would certify a first cut, or a clearly better one."""
    improvable: bool = False
    """Whether more labels would likely give a clearly better cut than `cut`."""


def certify(pool: Pool, objective: Objective, model: int, chance: Floats) -> Certificate:
    """`chance` is each row's predicted chance of a match. The promise does not rest on it."""
    if np.isnan(pool.scores[:, model]).all():
        return Certificate(None)
    studies = list(ledger.studies(pool, objective, model))
    proofs = [*censuses(pool, objective, model), *((s.stream, proven_by_study(s)) for s in studies)]
    # The most flagged rows under a precision target, and the fewest under a recall target.
    end = -1 if objective.kind == "precision" else 0
    found = [(stream, np.flatnonzero(proven)[end]) for stream, proven in proofs if proven.any()]
    lowest = (objective.kind == "precision") == (objective.positive == "match")
    best = (min if lowest else max)(found, key=lambda it: it[0].cuts[it[1]], default=None)

    current = next((s for s in studies if s.stream.objective.value == objective.value), None)
    if current is None:
        record = propose(pool, objective, [model], chance, seed=1)
        current = ledger.study(pool, objective, model, record, len(pool.batches))
    outlook = forecast(current, chance)
    if best is None:
        if _unreachable(pool, objective, model, chance):
            return Certificate(None, unreachable=True)
        return Certificate(None, labels_needed=_labels(pool, outlook.costs.min()))
    stream, cut = best
    better = outlook.worth >= worth(stream, chance)[cut] + _CLEAR_GAIN
    cost = outlook.costs[better].min(initial=np.inf)
    needed = _labels(pool, cost) if cost <= _AFFORDABLE else None
    return Certificate(float(stream.cuts[cut]), _promise(objective), False, needed, bool(needed))


def _labels(pool: Pool, cost: float) -> int | None:
    """Where no end is in sight, as many again as there are: that will show which way it goes."""
    if math.isinf(cost):
        cost = max(np.count_nonzero(pool.counted), 50)
    left = len(np.unique(pool.texts[pool.labels == -1]))
    return min(10 * max(math.ceil(cost / 10), 1), left) or None


def _unreachable(pool: Pool, objective: Objective, model: int, chance: Floats) -> bool:
    """Whether every cut that catches a useful share of positives is credibly short of the target."""
    from scipy.special import ndtri

    if objective.kind == "recall":
        return False
    scores = pool.scores[:, model] * (-1 if objective.positive == "match" else 1)
    order = np.argsort(scores)[: np.count_nonzero(~np.isnan(scores))]
    ends = np.flatnonzero(np.diff(scores[order], append=np.inf))
    positive = chance_of_positive(pool, objective, chance)
    rows, positives, known, labels = (
        np.cumsum(values[order])[ends]
        for values in (
            pool.weights,
            pool.weights * positive,
            pool.weights * pool.counted,
            pool.counted,
        )
    )
    target = target_in_file(objective, positives[-1] / rows[-1])
    precision = positives / rows
    middle = (precision + target) / 2
    error = np.sqrt(middle * (1 - middle) * (1 - known / rows).clip(0) / (labels + 2))
    hopeful = precision + ndtri((1 + objective.confidence) / 2) * error >= target
    return bool(
        positives[-1] > 0 and not hopeful[positives >= _USEFUL_RECALL * positives[-1]].any()
    )


def _promise(objective: Objective) -> str:
    kind, fate = ("matches", "pass") if objective.positive == "match" else ("mismatches", "fail")
    least = f"at least {100 * objective.value:.6g}% of the"
    claim = f"{least} {kind} will {fate}"
    if objective.kind == "precision":
        claim = f"{least} responses that {fate} will be {kind}"
    source = "from the same source as the imported ones"
    if objective.prevalence and reweighted(objective):
        source += f" but with {100 * objective.prevalence:.6g}% {kind}"
    return (
        f"With {100 * objective.confidence:.6g}% confidence, {claim}, in the long run, on future "
        f"rows {source}, as your labellers would judge them. This allows for having looked after "
        "every batch, and for having picked this model and this target from several."
    )
