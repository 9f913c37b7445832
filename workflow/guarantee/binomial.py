"""Exact tests that the rate of hits among independent trials is above a target."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..pool import Floats, Ints

LOOKS = 25 * 2 ** np.arange(8)
"""The sample sizes at which a fixed-size test is repeated, each with an equal share of risk."""


@lru_cache(maxsize=256)
def allowance(target: float, risk: float, pace: int) -> Ints:
    """How many misses may be among the first 0, 1, 2... trials for the test to pass, or -1.

    At a rate of `target` or less, the chance of ever passing is at most `risk`. The chance of
    every path is tracked, so all of the risk is used: half of it within about `pace` trials.
    """
    pace = min(max(pace, round(3 / (1 - target))), 1000)
    allowed = np.full(15 * pace, -1)
    running, step = np.ones(1), np.array([target, 1 - target])
    spent, misses = 0.0, -1
    for trials in range(1, len(allowed)):
        # `running[i]` is the chance of not having passed, with i + 1 more misses than allowed.
        running = np.convolve(running, step)
        if spent + running[0] <= risk * trials**2 / (trials**2 + pace**2):
            spent, misses, running = spent + running[0], misses + 1, running[1:]
        allowed[trials] = misses
    return allowed


def nested_allowance(target: float, risk: float) -> Ints:
    """A weaker `allowance` that never grows with the target, which may thus be an estimate."""
    allowed = np.full(LOOKS[-1] + 1, -1)
    for trials in LOOKS:
        allowed[trials:] = np.sum(tail(np.arange(trials), trials, target) <= risk / len(LOOKS)) - 1
    return allowed


def tail(misses: ArrayLike, trials: ArrayLike, rate: float) -> Floats:
    """The chance of so few misses, were hits to come at `rate`."""
    from scipy.special import betainc

    hits = np.subtract(trials, misses)
    return np.where(hits > 0, betainc(np.maximum(hits, 1e-9), np.add(misses, 1), rate), 1.0)


def highest_rate(hits: ArrayLike, misses: ArrayLike, risk: float) -> Floats:
    """The Clopper-Pearson upper bound."""
    from scipy.special import betaincinv

    bound = betaincinv(np.add(hits, 1), np.maximum(misses, 1), 1 - risk)
    return np.where(np.greater(misses, 0), bound, 1.0)


def scale_odds(rate: float, factor: float) -> float:
    return rate * factor / (rate * factor + 1 - rate)
