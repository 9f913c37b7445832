"""Which imported labels count toward figures, and which only steer."""

import numpy as np
from numpy.typing import NDArray

from ...db import batches, labels, rows
from ...db.store import Store
from ..dataset.loading import covered
from ..stats.pool import UNLABELLED


def steering(store: Store, labelled: NDArray[np.int64]) -> int:
    """How many of these rows are in no batch and in no wholly labelled file."""
    if not len(labelled):
        return 0
    own, decisions = np.full(rows.count(store), UNLABELLED), labels.decisions(store)
    own[decisions.rows] = decisions.labels
    steers = np.zeros(len(own), bool)
    steers[labelled] = True
    for batch in batches.read(store):
        steers[list(batch.rows)] = False
    for _, span in rows.files(store):
        if covered(own[span.start : span.stop]):
            steers[span.start : span.stop] = False
    return int(steers.sum())


def declare_random(store: Store, listed: list[int]) -> bool:
    """Store the rows as a uniform sample. False if Cutline drew them all, so that they are none.

    Rows that were declared before stay in their batch. A file that has grown thus adds only its
    new rows, as a uniform sample of the rows that were left.
    """
    stored = batches.read(store)
    declared = {row for batch in stored if batch.kind == "random" for row in batch.rows}
    drawn = {row for batch in stored if batch.kind == "drawn" for row in batch.rows}
    size = rows.count(store)
    if drawn.issuperset(listed) and len(listed) < size:
        return False
    if new := [row for row in listed if row not in declared]:
        chance = len(new) / (size - len(declared))
        batches.add(store, "random", new, [chance] * len(new), horizon=size)
    return True
