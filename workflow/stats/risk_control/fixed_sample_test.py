"""The cuts that are proven by wholly labelled files, or by labels declared a uniform sample.

These labels may have been studied before the target, the class and the model were chosen. So
the risk is divided among all of those, and each cut gets an exact binomial bound, which holds
for every target at once.
"""

import numpy as np

from ..objective import Objective
from ..pool import Bools, Pool
from .alpha_budget import census_share, covers, nth_share
from .binomial import highest_rate, tail
from .prevalence import reweighted, target_in_file
from .stream import END, Stream

_MEASURE_PART = {"match": 0.4, "mismatch": 0.1}
"""For each of precision and recall, by the positive class."""


def census(pool: Pool, objective: Objective, model: int) -> tuple[Stream, Bools] | None:
    """The labelled rows as a stream, and which of its cuts they prove."""
    if not (sample := _sample(pool)):
        return None
    members, horizon = sample
    stream = Stream(pool, objective, model, 0, horizon, members, np.zeros_like(members))
    files = sum(batch.kind != "drawn" for batch in pool.batches)
    risk = (1 - objective.confidence) * census_share(pool) * _MEASURE_PART[objective.positive]
    risk *= _part(files, favoured=1) * _part(model + 1, favoured=3)
    rows, target = len(stream.order), objective.value
    if reweighted(objective):
        risk /= 2
        negatives = stream.negative[stream.order].sum()
        target = target_in_file(objective, float(highest_rate(rows - negatives, negatives, risk)))

    # A small sample cannot tell close cuts apart, and each one tested costs it power.
    tested = np.unique(stream.cuts[:: -int(np.clip(100 / np.sqrt(rows + 1), 1, 8))])
    hits, misses, distinct = (counts[:, 0] for counts in stream.evidence(np.array([END])))
    luck = np.maximum(tail(hits, misses, target), tail(hits * distinct, misses * distinct, target))
    return stream, np.isin(stream.cuts, tested) & (luck <= risk / len(tested))


def _part(n: int, favoured: int) -> float:
    """The part for the nth file or model to arrive, however many may follow."""
    return 0.85 / favoured if n <= favoured else 0.15 * nth_share(n - favoured)


def _sample(pool: Pool) -> tuple[Bools, int] | None:
    """The rows to count and their horizon. Blanks among them count against the target."""
    ends = [batch.horizon for batch in pool.batches if batch.kind == "whole"]
    if ends and covers(pool, max(ends)) and pool.counted[: max(ends)].mean() > 0.5:
        return np.ones(len(pool), dtype=bool), max(ends)
    declared = [b for b in pool.batches if b.kind == "random" and covers(pool, b.horizon)]
    if not declared:
        return None
    members = np.zeros(len(pool), dtype=bool)
    members[np.concatenate([batch.rows for batch in declared])] = True
    return members, declared[0].horizon
