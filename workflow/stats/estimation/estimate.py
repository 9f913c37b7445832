"""A figure with its interval."""

from dataclasses import dataclass

import numpy as np

from ..pool import Floats


@dataclass(frozen=True)
class Estimate:
    """A figure and its interval at the objective's confidence."""

    value: float
    low: float
    high: float


def interval(value: float, samples: Floats, confidence: float) -> Estimate:
    """The equal-tailed interval of the samples, stretched if need be to hold `value`."""
    low, high = np.quantile(samples, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Estimate(float(value), float(min(low, value)), float(max(high, value)))
