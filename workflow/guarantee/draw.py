"""The next batch for a precision or recall target."""

import numpy as np

from ..objective import Objective
from ..pool import Batch, Floats, Pool


def draw_for_target(
    pool: Pool, objective: Objective, size: int, rng: np.random.Generator, chance: Floats
) -> Batch:
    """`size` askable rows with distinct texts, and the rows met on the way that need no asking."""
    order = rng.permutation(np.flatnonzero(pool.subsample))
    _, first = np.unique(pool.texts[order], return_index=True)
    asked = np.sort(first[pool.askable[order[first]]])[:size]
    rows = order[asked]
    share = len(rows) / max(int(pool.askable[order].sum()), 1)
    return Batch("drawn", rows, np.full(len(rows), share), len(pool), {"uniform": True})
