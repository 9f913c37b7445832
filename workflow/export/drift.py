"""Whether new scores have moved away from those that a threshold was fitted on."""

import math
from dataclasses import dataclass

import numpy as np

from ..pool import Bools, Floats
from .thresholds import Baseline

FALSE_ALARMS = 0.025
"""Over all comparisons together. Half the promised 5%, since real rows come in clusters."""

_STEPS = 50
_GAP_THAT_MATTERS = 0.1
_SHIFT_THAT_MATTERS = 0.15
"""In Cohen's h, which grows toward the ends: from 50% to 57.5%, or from 1% to 3%."""


@dataclass(frozen=True)
class Drift:
    rows: int
    pass_rate: float
    calibrated_pass_rate: float
    gap: float
    """The most that the pass rate of any cut has moved: the Kolmogorov-Smirnov distance."""
    detectable_gap: float
    """The smallest gap that raises an alarm with this many rows."""
    drifted: bool


def baseline(scores: Floats, passed: Bools, weights: Floats) -> Baseline:
    levels = np.linspace(0, 1, _STEPS + 1)
    quantiles = np.quantile(scores, levels, weights=weights, method="inverted_cdf")
    # A mark on either side of each quantile keeps rounding noise from splitting a tie.
    room = 1e-3 * (np.ptp(quantiles[1:-1]) or 1)
    marks = np.unique([float(f"{mark:.9g}") for mark in (quantiles[0] - room, *(quantiles + room))])
    return Baseline(
        rows=round(weights.sum() ** 2 / (weights @ weights)),
        pass_rate=round(float(np.average(passed, weights=weights)), 6),
        scores=marks.tolist(),
        shares=[round(float(np.average(scores <= mark, weights=weights)), 6) for mark in marks],
    )


def compare(before: Baseline, scores: Floats, passed: Bools, comparisons: int = 1) -> Drift:
    """Raise the alarm for a change that is both beyond chance and large enough to matter.

    One test looks at the whole distribution, and a keener one at the cut. `comparisons` is how
    many calls share the allowance of false alarms.
    """
    level, size = FALSE_ALARMS / (2 * comparisons), len(scores)
    shares = np.searchsorted(np.sort(scores), before.scores, side="right") / size
    gap = float(np.abs(shares - before.shares).max())
    by_chance = math.sqrt(math.log(2 / level) / 2 * (1 / size + 1 / before.rows))
    detectable = max(by_chance, _GAP_THAT_MATTERS)
    drifted = gap >= detectable or _pass_rate_moved(before, int(passed.sum()), size, level)
    return Drift(size, float(passed.mean()), before.pass_rate, gap, min(detectable, 1.0), drifted)


def _pass_rate_moved(before: Baseline, passes: int, size: int, level: float) -> bool:
    then, now = (2 * math.asin(math.sqrt(rate)) for rate in (before.pass_rate, passes / size))
    if abs(now - then) < _SHIFT_THAT_MATTERS:
        return False
    from scipy.stats import fisher_exact

    passed = round(before.pass_rate * before.rows)
    return bool(fisher_exact([[passed, before.rows - passed], [passes, size - passes]])[1] < level)
