"""Random samples of a fixed size with known, unequal probabilities."""

import numpy as np

from .pool import Floats, Ints

_DUST = 1e-9


def rate(value: Floats, size: int) -> float:
    """The factor `c` for which the probabilities `min(c * value, 1)` sum to `size`."""
    if size >= len(value):
        return np.inf
    ranked = np.sort(value)
    rest = np.cumsum(ranked)[::-1][:size]
    # The rate if the largest 0, 1, 2... rows were certain. Capping a row that needs it raises
    # the rate and capping any other lowers it.
    return float(((size - np.arange(size)) / rest).max(initial=0))


def spread_sample(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """A systematic sample: every stretch of the given order gets its share, to within a row."""
    certain = probabilities >= 1 - _DUST
    others = np.flatnonzero(~certain)
    ends = np.cumsum(probabilities[others])
    marks = np.arange(rng.random(), ends[-1].round(9) if len(ends) else 0)
    taken = others[np.searchsorted(ends, marks, side="right").clip(max=len(ends) - 1)]
    return np.sort(np.concatenate([np.flatnonzero(certain), taken]))


def pivotal_sample(probabilities: Floats, distances: Floats, rng: np.random.Generator) -> Ints:
    """A sample that avoids neighbours, by the local pivotal method (Grafström et al. 2012).

    Two near rows contest their joint probability until one is in or out. Each contest is fair,
    so every row keeps exactly the probability that it came with.
    """
    chances = probabilities.copy()
    undecided = (chances > _DUST) & (chances < 1 - _DUST)
    while len(rows := np.flatnonzero(undecided)) > 1:
        first = rows[rng.integers(len(rows))]
        others = rows[rows != first]
        pair = [first, others[distances[first, others].argmin()]]
        total = chances[pair].sum()
        high = min(total, 1)
        low = total - high
        wins = rng.random() * (high - low) < chances[first] - low
        chances[pair] = (high, low) if wins else (low, high)
        undecided[pair] = (chances[pair] > _DUST) & (chances[pair] < 1 - _DUST)
    return np.flatnonzero(rng.random(len(chances)) < chances.round(6))
