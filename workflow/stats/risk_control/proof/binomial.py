"""Exact tests that the rate of hits among independent trials is above a target.

A sequential test is a boundary: it passes as soon as there are `needed[m]` hits beside `m`
misses. `needed` never falls, so more hits or fewer misses cannot undo a pass. Its level
is kept by alpha spending (Lan and DeMets 1983), over the number of misses and with exact binomial
path probabilities.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ...pool import Floats

_MISSES = np.arange(200)
"""No boundary passes with more misses than these."""
_MAX_HITS = 20_000
_PACES = {0.25: 0.12, 1: 0.8, 5: 0.08}
"""Parts of alpha by multiple of the pace: some for clean runs, and some for very long ones."""


@lru_cache(maxsize=256)
def boundary(target: float, alpha: float, pace: float) -> Floats:
    """At a rate of `target` or less, the chance of ever reaching this boundary is at most `alpha`.

    Each number of misses gets a part of alpha, about half of it within `pace` trials. Only
    paths that have not passed yet are charged, which needs about half the trials of a bound on
    a martingale. A smaller alpha gives a boundary that is nowhere lower.
    """
    needed = np.full(len(_MISSES), np.inf)
    # `waiting[h]` is the chance of getting to h hits with this many misses, not having passed.
    waiting: Floats = np.ones(1)
    for misses, budget in enumerate(alpha * _spending(target, pace)):
        more = max(math.ceil(math.log(budget / waiting[-1], target)), 0)
        if len(waiting) + more > _MAX_HITS:
            break
        waiting = np.append(waiting, waiting[-1] * target ** np.arange(1, more + 1))
        needed[misses] = len(waiting) - 1
        waiting[-1] = 0  # These paths pass here. The others go on to one more miss.
        waiting = _after_any_hits((1 - target) * waiting, target)
    return needed


def boundary_for_estimate(target: float, alpha: float) -> Floats:
    """A weaker `boundary` that only rises with the target, which may thus be an upper bound."""
    from scipy.special import btdtria

    if target >= 1:
        return np.full(len(_MISSES), np.inf)
    budgets = alpha * 5 / ((_MISSES + 5) * (_MISSES + 6))
    return np.asarray(np.ceil(btdtria(budgets, _MISSES + 1, max(target, 1e-3))))


def hits_needed(needed: Floats, misses: Floats) -> Floats:
    """A boundary's height, also between whole numbers of misses."""
    return np.asarray(np.interp(misses, _MISSES, needed, right=np.inf))


def tail(hits: ArrayLike, misses: ArrayLike, rate: float) -> Floats:
    """The one-sided p-value: the chance of this many hits or more, were they to come at `rate`."""
    from scipy.special import betainc

    return np.where(np.greater(hits, 0), betainc(hits, np.add(misses, 1), rate), 1.0)


def highest_rate(hits: ArrayLike, misses: ArrayLike, alpha: float) -> Floats:
    """The exact upper confidence bound (Clopper and Pearson 1934)."""
    from scipy.special import betaincinv

    return np.where(np.greater(misses, 0), betaincinv(np.add(hits, 1), misses, 1 - alpha), 1.0)


def scale_odds(rate: float, factor: float) -> float:
    return rate * factor / (rate * factor + 1 - rate)


def _spending(target: float, pace: float) -> Floats:
    """The part of alpha for each number of misses."""
    trials = (_MISSES + 1 + 1.7 * np.sqrt(_MISSES + 1)) / (1 - target)  # roughly, when it passes
    spent = sum(part / (1 + (stretch * pace / trials) ** 3) for stretch, part in _PACES.items())
    return np.diff(spent, prepend=0)


def _after_any_hits(chances: Floats, rate: float) -> Floats:
    """`result[h]` sums `chances[i] * rate ** (h - i)` over all i up to h."""
    decay = rate ** np.arange(len(chances))
    return np.asarray(np.cumsum(chances / decay) * decay)
