"""Choose the next rows to label."""

import numpy as np

from ..calibration.belief import believe
from ..guarantee.draw import draw_for_target
from ..objective import Objective
from ..pool import Batch, Pool
from .design import rate, spread_sample


def draw(pool: Pool, objective: Objective, size: int, seed: int) -> Batch:
    """`size` rows that nobody has been asked about, or all that are left, in a shuffled order.

    Rows whose label does not count yet are drawn at the same rate. They cost nothing, and come
    on top of `size`.
    """
    rng = np.random.default_rng([seed % 2**64, len(pool.batches)])
    rows = np.flatnonzero(pool.askable | (~pool.chosen & (pool.labels >= 0)))
    if not len(rows) or size < 1:
        return Batch("drawn", rows[:0], np.zeros(0), len(pool))
    belief = believe(pool, steer=True)
    if objective.guaranteed:
        return draw_for_target(pool, objective, size, rng, belief.chance)
    rows = rows[np.unique(pool.texts[rows], return_index=True)[1]]
    rows = rows[np.argsort(belief.chance[rows], kind="stable")]
    value = np.sqrt(belief.chance * (1 - belief.chance))[rows] + 0.1
    asked = pool.askable[rows]
    probabilities = np.minimum(value * rate(value[asked], size), 1)
    taken = np.concatenate(
        [np.flatnonzero(part)[spread_sample(probabilities[part], rng)] for part in (asked, ~asked)]
    )
    rng.shuffle(taken)
    return Batch("drawn", rows[taken], probabilities[taken], len(pool))
