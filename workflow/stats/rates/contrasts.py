"""Rates and their differences as weighted sums of labels: one coefficient for each pool row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....errors import InputError
from ..pool import Bools, Floats, Pool

_LEAST_SHARED = 0.2
"""Two groups are paired if this share of the smaller one's rows is on questions that both have."""


@dataclass(frozen=True, eq=False)
class Pairing:
    coefficients: Floats
    """(n,). Times the labels, B's rate less A's. Identical answers have cancelled."""
    a: Bools
    b: Bools
    """The rows of each group that are compared."""
    paired: bool
    left_out: int
    """Rows on questions that only one of the groups answered."""


def _mean_of(pool: Pool, members: Bools) -> Floats:
    weights = pool.weights * members
    return np.asarray(weights / weights.sum())


def check_compared(groups: Sequence[str], a: str, b: str) -> None:
    if not groups:
        raise InputError("The rows have no runs or groups. Import them with `run=` or `group=`.")
    for name in (a, b):
        if name not in groups:
            raise InputError(f"There is no run or group {name!r}. Known: {', '.join(groups[:40])}.")
    if a == b:
        raise InputError(f"A comparison needs two different runs or groups, but both are {a!r}.")


def pair(pool: Pool, a: str, b: str) -> Pairing:
    """B against A on the questions that both answered, or on all their rows if those are few."""
    check_compared(pool.group_names, a, b)
    sides = [pool.groups == pool.group_names.index(name) for name in (a, b)]
    for name, side in zip((a, b), sides, strict=True):
        if not pool.weights[side].sum():
            raise InputError(f"No row of {name!r} is in the sample of this large file.")
    questions = pool.question_ids
    counts = [np.bincount(questions, side)[questions] for side in sides]
    shared = (counts[0] > 0) & (counts[1] > 0)
    paired = max(shared[side].mean() for side in sides) >= _LEAST_SHARED
    if paired:
        # A question weighs the same on both sides, however many answers each gave to it.
        weights = shared * np.bincount(questions, pool.weights * (sides[0] | sides[1]))[questions]
        first, second = (weights * s / np.maximum(n, 1) for s, n in zip(sides, counts, strict=True))
        coefficients = (second - first) / first.sum()
    else:
        coefficients = _mean_of(pool, sides[1]) - _mean_of(pool, sides[0])
    net = np.bincount(pool.text_ids, coefficients)[pool.text_ids]
    coefficients[np.abs(net) <= 1e-9 * np.abs(coefficients)] = 0
    kept = shared | (not paired)
    left_out = round(float(pool.weights[(sides[0] | sides[1]) & ~kept].sum()))
    return Pairing(coefficients, sides[0] & kept, sides[1] & kept, bool(paired), left_out)
