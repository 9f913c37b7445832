"""Which cut of a model provably meets a precision or recall target."""

from dataclasses import dataclass

import numpy as np

from ..objective import Objective
from ..pool import MATCH, MISMATCH, Floats, Pool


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
    from scipy.special import betaln, xlogy

    uniform = [b.rows for b in pool.batches if b.kind != "drawn" or b.plan.get("uniform")]
    rows = np.unique(np.concatenate([np.empty(0, dtype=int), *uniform]))
    sign, wanted = (1, MATCH) if objective.positive == "match" else (-1, MISMATCH)
    scores = sign * pool.scores[:, model]
    rows = rows[~np.isnan(scores[rows])]
    distinct = np.unique(scores[~np.isnan(scores)])
    cuts = ((distinct[1:] + distinct[:-1]) / 2)[:: max(len(distinct) // 20, 1)]
    flagged, right = scores[rows] > cuts[:, None], pool.labels[rows] == wanted
    hits = (flagged & right).sum(axis=1)
    maybe = right | (pool.labels[rows] < 0)
    misses = (flagged & ~right if objective.kind == "precision" else ~flagged & maybe).sum(axis=1)
    target = objective.value
    evidence = betaln(hits + 1, misses + 1) - xlogy(hits, target) - xlogy(misses, 1 - target)
    bar = np.log(max(cuts.size, 1) * len(pool.models) / (1 - objective.confidence))
    proven = cuts[(evidence >= bar) & (hits > target * (hits + misses))]
    if not len(proven):
        return Certificate(None, labels_needed=100)
    promise = (
        f"With {objective.confidence:.0%} confidence, {objective.kind} is at least {target:g} "
        "on future rows from the same source."
    )
    return Certificate(sign * float(proven[0 if objective.kind == "precision" else -1]), promise)
