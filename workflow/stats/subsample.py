"""The random samples on which the estimates for a huge file rest.

Every row has a permanent random number, and a sample is the rows with the lowest ones (Ohlsson
1995, "Coordination of samples using permanent random numbers"). Importing more rows only ever
replaces members with new rows, so nothing has to be scored or drawn twice.
"""

import numpy as np
from numpy.typing import NDArray

from .pool import Bools, Ints

LIMIT = 10_000
GROUP_ROWS = 500
"""How many rows of a small group are sampled in its own right."""
SEED = 0x6375746C696E652F73616D706C65
"""Far from any seed that a user might have made or sorted the rows with."""

Keys = NDArray[np.uint64]


def random_keys(rows: int, seed: int = SEED) -> Keys:
    """Each row's permanent random number. More rows only add to the end."""
    return np.asarray(np.random.PCG64(seed).random_raw(rows), dtype=np.uint64)


def uniform_sample(keys: Keys) -> Bools:
    """Marks up to `LIMIT` rows."""
    if len(keys) <= LIMIT:
        return np.ones(len(keys), dtype=bool)
    return np.asarray(keys < np.partition(keys, LIMIT)[LIMIT])


def group_samples(keys: Keys, groups: Ints, uniform: Bools) -> Bools:
    """Marks a uniform sample of each group of which `uniform` holds too few rows.

    `groups` is -1 for a row in no group. The samples share a budget of `LIMIT` rows.
    """
    sizes = np.bincount(groups + 1)
    found = np.bincount(groups[uniform] + 1, minlength=len(sizes))
    quota = min(GROUP_ROWS, LIMIT // max(len(sizes) - 1, 1))
    short = found < np.minimum(sizes, quota)
    short[:1] = False
    rows = np.flatnonzero(short[groups + 1])
    rows = rows[np.lexsort((keys[rows], groups[rows]))]
    place = np.arange(len(rows)) - np.searchsorted(groups[rows], groups[rows])
    sampled = np.zeros(len(keys), dtype=bool)
    sampled[rows[place < quota]] = True
    return sampled
