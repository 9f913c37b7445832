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
_STEP = np.array([0, 1])
_BINS = np.linspace(-5.5, 5.5, 45)
"""Unlabelled texts with nearly the same log odds are shifted together, which is quicker."""


@dataclass(frozen=True, eq=False)
class ScoreInterval:
    estimate: float
    counts: Floats
    """(shifts,). The count over the unlabelled texts under each shift."""
    surprise: Floats
    """(shifts,). The size of the labels' weighted error under it, in standard deviations."""
    skew: Floats
    """(shifts,). The error's skewness, where its long tail is on the side that was seen."""

    def reach(self, z: float) -> tuple[float, float]:
        """How far below and above `estimate` the count may lie.

        One rare label is less surprising than the normal curve says, so the long tail gets the
        Cornish-Fisher correction (Gart and Nam 1988).
        """
        excess = self.surprise - z - self.skew * max(z**2 - 1, 0) / 6
        inside = np.flatnonzero(excess <= max(0, excess.min()))
        low, high = (
            float(np.interp(0, excess[ends], self.counts[ends]))
            for ends in np.clip([inside[0] - _STEP, inside[-1] + _STEP], 0, len(excess) - 1)
        )
        return max(self.estimate - low, 0), max(high - self.estimate, 0)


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
    errors = (labels - shifted) @ weights
    in_sample = (shifted * (1 - shifted)) @ weights**2
    variances = in_sample + (rest * (1 - rest)) @ squares
    # A prediction that is too sure errs more than its own chances allow.
    best = np.abs(errors).argmin()
    if in_sample[best]:
        variances *= max((labels - shifted[best]) ** 2 @ weights**2 / in_sample[best], 1)
    third = (shifted * (1 - shifted) * (1 - 2 * shifted)) @ weights**3
    spread = np.sqrt(np.where(variances > 0, variances, np.inf))
    skew = np.maximum(np.sign(errors) * third / spread**3, 0)
    counts = np.concatenate([[0], rest[1:-1] @ mass, [mass.sum()]])
    return ScoreInterval(estimate, counts, np.abs(errors) / spread, skew)
