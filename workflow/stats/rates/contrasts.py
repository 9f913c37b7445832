"""Rates and their differences as weighted sums of labels: one coefficient for each pool row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....errors import InputError
from ..pool import Bools, Floats, Ints, Pool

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
    seen: float
    """About what share of the file's pairs the pool holds: 1 unless the file is huge."""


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
    questions, either = pool.question_ids, sides[0] | sides[1]
    counts = [np.bincount(questions, side)[questions] for side in sides]
    shared = (counts[0] > 0) & (counts[1] > 0)
    paired = bool(max(shared[side].mean() for side in sides) >= _LEAST_SHARED)
    seen = float(either.sum() / pool.weights[either].sum())
    if paired and not _questions_may_be_unknown(pool, sides, counts):
        # A question weighs the same on both sides, however many answers each gave to it.
        weights = shared * np.bincount(questions, pool.weights * either)[questions]
        first, second = (weights * s / np.maximum(n, 1) for s, n in zip(sides, counts, strict=True))
        coefficients, kept, seen = (second - first) / first.sum(), shared, seen**2
    else:
        coefficients, kept = _mean_of(pool, sides[1]) - _mean_of(pool, sides[0]), either
    net = np.bincount(pool.text_ids, coefficients)[pool.text_ids]
    coefficients[np.abs(net) <= 1e-9 * np.abs(coefficients)] = 0
    left_out = int(np.sum(either & ~kept))
    return Pairing(coefficients, sides[0] & kept, sides[1] & kept, paired, left_out, seen)


def _questions_may_be_unknown(pool: Pool, sides: list[Bools], counts: list[Ints]) -> bool:
    """Whether rows may lack a partner only because their answer changed, and must not be left out.

    A row with no question and a common reference, such as "yes", pairs only with its copies. The
    signs are groups of one size, or pairs that all agree though neither group contains the other.
    """
    either = sides[0] | sides[1]
    if sides[0].sum() == sides[1].sum() and (pool.weights[either] == 1).all():
        return True
    shared, surplus = either & (counts[0] > 0) & (counts[1] > 0), (counts[1] - counts[0])[either]
    texts, questions = (len(np.unique(ids[shared])) for ids in (pool.text_ids, pool.question_ids))
    return bool(texts == questions and surplus.min() < 0 < surplus.max())
