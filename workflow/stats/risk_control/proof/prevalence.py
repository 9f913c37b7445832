"""Precision at a stated prevalence, as a target for the precision in the file.

The odds that a flagged row is positive scale with the odds that any row is. So an upper bound on
the source's share of positives gives a target that is high enough. Half of alpha pays for it.
"""

import numpy as np

from ...objective import Objective
from .binomial import highest_rate, scale_odds
from .stream import Stream

_LOOKS = 25 * 2 ** np.arange(8)


def reweighted(objective: Objective) -> bool:
    return objective.kind == "precision" and objective.prevalence is not None


def target_in_file(objective: Objective, positives: float) -> float:
    """The precision that rows with this share of positives must show for the target to hold."""
    if objective.prevalence is None or not reweighted(objective):
        return objective.value
    if positives >= 1:
        return 1.0
    return scale_odds(objective.value, positives / (1 - positives) * (1 / objective.prevalence - 1))


def most_positives(stream: Stream, alpha: float) -> float:
    """An upper bound on the share of positives, from the first 25, 50, 100... rows of a stream."""
    rows = stream.order[~(stream.seen & stream.negative)[stream.order]]
    looks = _LOOKS[len(rows) >= _LOOKS]
    negatives = stream.negative[rows].cumsum()[looks - 1]
    return float(highest_rate(looks - negatives, negatives, alpha / len(_LOOKS)).min(initial=1))
