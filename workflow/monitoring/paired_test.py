"""Whether fewer rows pass in a new run than in an old one, on the same questions."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..stats.pool import Floats, Ints

ALPHA = 0.05
"""The most often that two equally good runs are called a regression."""
MARGIN = 0.01
"""The smallest drop in the pass rate that matters, by default."""

_FEWEST_QUESTIONS = 10
_LONGEST_EXACT = 5000


class PairedChange(NamedTuple):
    """The new pass rate less the old, with its 90% interval."""

    value: float
    low: float
    high: float
    p_value: float
    """The chance of so large a drop, were each question as likely to get better as worse."""

    def regressed(self, margin: float = MARGIN) -> bool:
        return self.p_value <= ALPHA and -self.value >= margin - 1e-12


def paired_change(changes: Ints, questions: Ints) -> PairedChange:
    """`changes` is -1 for a pair that went from pass to fail, 1 for the reverse, and else 0.

    The test flips the sign of each question's net change. With one pair to a question that is the
    exact one-sided test of McNemar (1947), and with several it follows Durkalski et al. (2003).
    """
    distinct, question = np.unique(questions, return_inverse=True)
    if len(distinct) < _FEWEST_QUESTIONS:  # One instruction for all rows is no sample of questions.
        question = np.arange(len(changes))
    net, value = np.bincount(question, changes).astype(float), float(changes.mean())
    residuals = net - value * np.bincount(question)
    # One made-up flip each way keeps the interval open where none was seen (Bonett and Price 2012).
    half = NormalDist().inv_cdf(1 - ALPHA) * math.sqrt(residuals @ residuals + 2) / len(changes)
    return PairedChange(value, max(value - half, -1), min(value + half, 1), _sign_flip_test(net))


def _sign_flip_test(net: Floats) -> float:
    sizes = np.abs(net[net != 0]).astype(int)
    if sizes.sum() > _LONGEST_EXACT and sizes.max() ** 2 * 50 < sizes @ sizes:
        return NormalDist().cdf((net.sum() + 1) / math.sqrt(sizes @ sizes))
    gains = np.zeros(sizes.sum() + 1)  # The distribution of the sum of the positive changes.
    gains[0] = 1
    for size in sizes:
        gains = (gains + np.roll(gains, size)) / 2
    return min(1.0, float(gains[: round(net[net > 0].sum()) + 1].sum()))
