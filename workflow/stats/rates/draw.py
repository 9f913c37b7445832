"""The next batch, when labels are spent on the rates or on a comparison."""

import numpy as np

from ..objective import Objective
from ..pool import Batch, Bools, Floats, Ints, Pool
from ..sampling_design import rate, spread_sample
from .contrasts import pair
from .sample import Sample

_EVEN = 0.15
"""The share of a batch that ignores the prediction, so that a wrong one shows itself."""
_ELSEWHERE = 0.06
"""The share of a comparison's batch that goes to other rows, so that every row has a chance."""


def draw_for_systems(
    pool: Pool, objective: Objective, size: int, rng: np.random.Generator
) -> Batch:
    """Neyman's allocation: a text's chance grows with its weight in the figures, and with the
    standard deviation of its label. The sample is systematic along group and prediction."""
    sample = Sample(pool)
    rows = np.flatnonzero(pool.askable | (~pool.chosen & (pool.labels >= 0)))
    texts, first = np.unique(pool.text_ids[rows], return_index=True)
    rows = rows[first]
    asked = pool.askable[rows]

    spread = np.sqrt(sample.chance * (1 - sample.chance))
    spread = (1 - _EVEN) * spread / spread.mean() + _EVEN
    compared = list(objective.compared) if objective.compared else None
    starts = sorted({int(pool.numbers[b.horizon]) for b in pool.batches if b.horizon < len(pool)})
    strata = sample.strata(starts, compared)
    if compared:
        coefficients = pair(pool, *compared).coefficients
        value = np.abs(sample.total(coefficients)) * spread
        side = np.sign(sample.total(coefficients))[texts]
    else:
        value, side = _weight_in_rates(sample) * spread, pool.groups[rows]
    value = (value * _shortfall(sample, strata, value, size))[texts]
    probabilities = _probabilities(value, sample.total(pool.weights)[texts], asked, size)

    # Up one group's predictions and down the next's, so that neighbours are always alike.
    rank = np.unique(side, return_inverse=True)[1]
    order = np.lexsort((sample.chance[texts] * (-1) ** rank, rank, value > 0))
    taken = np.concatenate(
        [
            part[spread_sample(probabilities[part], rng)]
            for part in (order[asked[order]], order[~asked[order]])
        ]
    )
    rng.shuffle(taken)
    sums, counts = (
        np.bincount(strata[texts], amounts, 2 * len(starts) + 2)
        for amounts in (probabilities, None)
    )
    fractions = (sums / np.maximum(counts, 1)).tolist()
    plan = {"strata": {"starts": starts, "compared": compared, "fractions": fractions}}
    return Batch("drawn", rows[taken], probabilities[taken], len(pool), plan)


def _weight_in_rates(sample: Sample) -> Floats:
    """Minimises the variance of the overall rate, together with that of the groups' rates."""
    pool = sample.pool
    groups = pool.groups + 1
    sizes = np.bincount(groups, pool.weights)
    cells = np.unique(pool.text_ids * len(sizes) + groups, return_inverse=True)[1]
    share = pool.weights / np.maximum(sizes, 1)[groups] / np.count_nonzero(sizes)
    in_groups = sample.total(share * np.bincount(cells, share)[cells])
    return np.sqrt((sample.total(pool.weights) / sizes.sum()) ** 2 + in_groups)


def _shortfall(sample: Sample, strata: Ints, value: Floats, size: int) -> Floats:
    """A factor on each text's value, by which a stratum that earlier batches missed catches up."""
    worth = np.bincount(strata, value)
    if not worth.any():
        return np.ones(len(strata))
    have = np.bincount(strata, (value > 0) * sample.pool.chosen[sample.rows])
    level = have / np.where(worth > 0, worth, 1)
    # Water-filling: the level, in labels for each unit of value, that `size` more can reach.
    order = np.flatnonzero(worth)[np.argsort(level[worth > 0])]
    target = ((size + np.cumsum(have[order])) / np.cumsum(worth[order])).min()
    return np.asarray(np.maximum(target - level, 0.1 * size / worth.sum())[strata])


def _probabilities(value: Floats, copies: Floats, asked: Bools, size: int) -> Floats:
    """In proportion to `value`, and summing to `size` over the texts that need asking.

    Texts of no value share a little of the batch, and whatever the others cannot fill.
    """
    wanted = value > 0
    others = np.count_nonzero(asked & ~wanted)
    spare = min(max(_ELSEWHERE * size, size - np.count_nonzero(asked & wanted)), others)
    probabilities = np.ones(len(value))
    for part, worth, count in ((wanted, value, size - spare), (~wanted, copies, spare)):
        probabilities[part] = _capped(worth[part], asked[part], count)
    return probabilities


def _capped(worth: Floats, asked: Bools, count: float) -> Floats:
    """Probabilities of at most 1. `count` may be a fraction, between two whole sample sizes."""
    whole, fraction = int(count), count % 1
    fewer, more = (np.minimum(worth * rate(worth[asked], n), 1) for n in (whole, whole + 1))
    return np.asarray((1 - fraction) * fewer + fraction * more)
