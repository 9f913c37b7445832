"""A score interval, like Wilson's, for a weighted count of matches that a model helps to estimate.

It holds every count at which the labels would not be surprising, were the prediction shifted to
give that count. So a few labels that agree with the prediction do not prove it right, and with no
label any count is possible.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ..pool import Floats

_SHIFTS = np.sinh(np.linspace(-3.5, 3.5, 141))[:, None]
"""The errors in the predicted log odds that are considered. Finest near none."""
_BINS = np.linspace(-5.5, 5.5, 45)
"""Unlabelled texts with nearly the same log odds are shifted together, which is quicker."""


@dataclass(frozen=True, eq=False)
class ScoreInterval:
    estimate: float
    counts: Floats
    """(shifts,). The count over the unlabelled texts under each shift."""
    surprise: Floats
    """(shifts,). The size of the labels' weighted error under it, in standard deviations."""

    def reach(self, z: float) -> tuple[float, float]:
        """How far below and above `estimate` the count may lie."""
        inside = np.flatnonzero(self.surprise <= max(z, self.surprise.min()))
        low, high = self._edge(inside[0], -1, z), self._edge(inside[-1], 1, z)
        return max(self.estimate - low, 0), max(high - self.estimate, 0)

    def _edge(self, inside: int, step: int, z: float) -> float:
        ends = [inside, min(max(inside + step, 0), len(self.counts) - 1)]
        return float(np.interp(z, self.surprise[ends], self.counts[ends]))


def score_interval(
    sizes: Floats, chances: Floats, weights: Floats, predicted: Floats, labels: Floats
) -> ScoreInterval:
    """For the count over unlabelled texts that have these `sizes` and `chances` of a match.

    Each sampled text has a weight, which is the size that it stands for besides its own, a
    `predicted` chance and a label.
    """
    estimate = float(sizes @ chances + weights @ (labels - predicted))
    place = np.unique(np.digitize(logit(chances), _BINS), return_inverse=True)[1]
    mass, squares, matches = (np.bincount(place, x) for x in (sizes, sizes**2, sizes * chances))
    rest, shifted = expit(logit(matches / mass) + _SHIFTS), expit(logit(predicted) + _SHIFTS)
    errors = np.abs((labels - shifted) @ weights)
    in_sample = (shifted * (1 - shifted)) @ weights**2
    variances = in_sample + (rest * (1 - rest)) @ squares
    # A prediction that is too sure errs more than its own chances allow.
    best = errors.argmin()
    if in_sample[best]:
        variances *= max((labels - shifted[best]) ** 2 @ weights**2 / in_sample[best], 1)
    surprise = np.divide(errors, np.sqrt(variances), out=errors * 0, where=variances > 0)
    return ScoreInterval(estimate, rest @ mass, surprise)
