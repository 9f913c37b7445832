"""The next batch, when labels are spent on the rates or on a comparison."""

import numpy as np

from ..objective import Objective
from ..pool import Batch, Bools, Floats, Ints, Pool
from ..sampling_design import rate, spread_sample
from .contrasts import pair
from .sample import Sample

_ELSEWHERE = 0.04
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

    compared = list(objective.compared) if objective.compared else None
    starts = sorted({int(pool.numbers[b.horizon]) for b in pool.batches if b.horizon < len(pool)})
    strata = sample.strata(starts, compared)
    if compared:
        weight = sample.total(pair(pool, *compared).coefficients)
        side = np.sign(weight)[texts]
    else:
        weight, side = _weight_in_rates(sample), pool.groups[rows]
    value = np.abs(weight) * sample.spread
    value = (value * _shortfall(sample, strata, value, size))[texts]
    probabilities = _probabilities(value, sample.total(pool.weights)[texts], asked, size)

    # Up one group's predictions and down the next's, so that neighbours are always alike.
    rank = np.unique(side, return_inverse=True)[1]
    order = np.lexsort((sample.chance[texts] * (-1) ** rank, rank, value > 0))
    free, order = order[~asked[order]], order[asked[order]]
    if compared:
        pairs = _pairs(pool.question_ids[rows[order]], side[order], sample.chance[texts[order]])
        chosen, probabilities[order] = _paired_sample(probabilities[order], pairs, size, rng)
    else:
        chosen = spread_sample(probabilities[order], rng)
    taken = np.concatenate([order[chosen], free[spread_sample(probabilities[free], rng)]])
    rng.shuffle(taken)

    sums = np.bincount(strata[texts], probabilities, 2 * len(starts) + 2)
    fractions = sums / np.maximum(np.bincount(strata[texts], minlength=len(sums)), 1)
    plan = {"strata": {"starts": starts, "compared": compared, "fractions": fractions.tolist()}}
    return Batch("drawn", rows[taken], probabilities[taken], len(pool), plan)


def _weight_in_rates(sample: Sample) -> Floats:
    """Minimises the variance of the overall rate, together with that of the groups' rates."""
    pool = sample.pool
    groups = pool.groups + 1
    sizes = np.bincount(groups, pool.weights)
    cells = np.unique(pool.text_ids * len(sizes) + groups, return_inverse=True)[1]
    share = pool.weights / np.maximum(sizes, 1)[groups] / np.count_nonzero(sizes)
    in_groups = sample.total(share * np.bincount(cells, share)[cells])
    return np.asarray(np.sqrt((sample.total(pool.weights) / sizes.sum()) ** 2 + in_groups))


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
    others = int(np.sum(asked & ~wanted))
    spare = min(max(_ELSEWHERE * size, size - int(np.sum(asked & wanted))), others)
    probabilities = np.ones(len(value))
    for part, worth, count in ((wanted, value, size - spare), (~wanted, copies, spare)):
        # `count` may lie between two whole sample sizes.
        fewer, more = (
            np.minimum(worth[part] * rate(worth[part & asked], int(count) + step), 1)
            for step in (0, 1)
        )
        probabilities[part] = fewer + count % 1 * (more - fewer)
    return probabilities


def _pairs(questions: Ints, side: Floats, chance: Floats) -> Ints:
    """(pairs, 2). An answer of each system to one question, in order of their predicted gap."""
    a, b = np.flatnonzero(side < 0), np.flatnonzero(side > 0)
    _, in_a, in_b = np.intersect1d(questions[a], questions[b], return_indices=True)
    pairs = np.column_stack([a[in_a], b[in_b]])
    return pairs[np.argsort(np.diff(chance[pairs])[:, 0], kind="stable")]


def _paired_sample(
    wished: Floats, pairs: Ints, size: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """`size` texts, and every text's probability, which is near the one `wished` for.

    A grader tends to misjudge both answers to a question alike, as when the reference is
    incomplete. Those errors cancel in the difference if both answers are labelled.
    """
    singles = np.setdiff1d(np.arange(len(wished)), pairs)
    count = min(round(wished[pairs].sum() / 2), (size - bool(len(singles))) // 2)
    if not count or size >= len(wished):
        return spread_sample(wished, rng), wished
    probabilities = np.empty(len(wished))
    worth = np.hypot(*wished[pairs].T)
    probabilities[pairs] = np.minimum(worth * rate(worth, count), 1)[:, None]
    room = size - 2 * count
    probabilities[singles] = np.minimum(wished[singles] * rate(wished[singles], room), 1)
    taken = np.append(
        pairs[spread_sample(probabilities[pairs[:, 0]], rng)],
        singles[spread_sample(probabilities[singles], rng)],
    )
    # A place that is still free goes to any other text. There are as many of those in every draw.
    others, room = np.setdiff1d(np.arange(len(wished)), taken), size - len(taken)
    probabilities += (1 - probabilities) * room / len(others)
    return np.append(taken, rng.choice(others, room, replace=False)), probabilities
