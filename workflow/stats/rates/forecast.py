"""How an interval would narrow with more labels."""

import numpy as np

from ..pool import Bools, Floats, Ints
from .estimator import Total

_FEW = 10
"""With fewer labels than this, their own error says little about the next ones'."""


def narrowing(total: Total, z: float) -> tuple[Ints, Floats, Floats]:
    """Numbers of further labels, from none to all that are left, and after each how far the sum
    could lie below and above its estimate. Skipped texts are left aside: no new label helps them.
    """
    left = total.left
    more = np.unique(np.minimum(np.round(np.geomspace(1, left + 1, 60) / 5) * 5, left))
    more = np.union1d([0, left], more).astype(np.int64)
    if not left:
        return more, np.zeros(1), np.zeros(1)
    size, chance = np.abs(total.size) * total.open, total.chance
    unreached = total.coverage == 0
    now = np.array(total.sampling_error(z)) + size[unreached].sum() / 2
    drawn = total.sampled
    if drawn >= _FEW:
        later = np.outer(now, np.sqrt(drawn / (drawn + more) * (1 - more / left)))
    else:
        later = np.tile(now[:, None], len(more))
    if drawn < _FEW or size[unreached].any():
        # What the new labels would give alone, under Neyman's allocation.
        spread = size @ np.sqrt(chance * (1 - chance))
        alone = z * spread * np.sqrt((1 - more / left) / np.maximum(more, 1))
        later = np.where(more >= min(_FEW, left), np.minimum(later, alone), later)
    return more, later[0], later[1]


def first_settled(more: Ints, settled: Bools) -> int:
    return int(more[settled.argmax() if settled.any() else -1])
