"""Which cuts may yet meet a precision target, however long the proof would be."""

import numpy as np

from ...pool import Bools, Floats
from ..proof.prevalence import target_in_file
from ..proof.stream import SHARES, Stream

_USEFUL_RECALL = 0.02
_USEFUL_ROWS = 10
"""A cut that catches less than these is of no use, however precise."""


def plausible(stream: Stream, positives: Floats) -> Bools:
    """(zones,). Where some useful cut ends that is not credibly short of the target.

    `positives` is each row's label, or its chance of being positive.
    """
    from scipy.special import ndtri

    pool, objective = stream.pool, stream.objective
    zones = np.arange(len(SHARES) + 1)
    everywhere = np.ones(len(zones), dtype=bool)
    if objective.kind == "recall":  # Flagging every row meets any recall.
        return everywhere
    scores = stream.scores * (-1 if objective.positive == "match" else 1)
    order = np.argsort(scores)[: np.count_nonzero(~np.isnan(scores))]
    ends = np.flatnonzero(np.diff(scores[order], append=np.inf))
    rows, caught = (np.cumsum((pool.weights * values)[order])[ends] for values in (1, positives))
    useful = (caught >= _USEFUL_RECALL * caught[-1]) & (rows >= _USEFUL_ROWS)
    if not useful.any() or not caught[-1]:
        return everywhere
    target = target_in_file(objective, caught[-1] / rows[-1])
    ends, precision = ends[useful], caught[useful] / rows[useful]
    # Labels crowd at the top scores, and say little about the outer half of a wider cut.
    labelled = np.cumsum(pool.counted[order])
    labels = np.minimum(labelled[ends], 2 * (labelled[ends] - labelled[ends // 2]))
    middle = (precision + target) / 2
    error = np.sqrt(middle * (1 - middle) / (labels + 1))
    highest = precision + ndtri((1 + objective.confidence) / 2) * error
    return np.isin(zones, stream.zones[order[ends[highest >= target]]])
