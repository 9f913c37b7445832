"""Random samples of a fixed size with known, unequal probabilities."""

import numpy as np

from ..pool import Floats, Ints


def inclusion(value: Floats, size: int) -> Floats:
    """Probabilities in proportion to positive `value`s, capped at 1, that sum to `size`."""
    return np.minimum(value * rate(value, size), 1)


def rate(value: Floats, size: int) -> float:
    """The probability that each unit of value buys."""
    if size >= len(value):
        return np.inf
    ranked = np.sort(value)
    rest = np.cumsum(ranked)[::-1][:size]
    # The rate if the largest 0, 1, 2... rows were certain. Capping a row that needs it raises
    # the rate and capping any other lowers it.
    return float(((size - np.arange(size)) / rest).max(initial=0))


def spread_sample(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """A systematic sample: every stretch of the given order gets its share, to within a row."""
    certain = probabilities >= 1 - 1e-9
    others = np.flatnonzero(~certain)
    ends = np.cumsum(probabilities[others])
    marks = np.arange(rng.random(), ends[-1].round(9) if len(ends) else 0)
    taken = others[np.searchsorted(ends, marks, side="right").clip(max=len(ends) - 1)]
    return np.sort(np.concatenate([np.flatnonzero(certain), taken]))
