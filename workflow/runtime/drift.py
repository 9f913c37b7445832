"""Whether new scores have moved away from those that a threshold was fitted on."""

import math
import sys
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..stats.pool import Bools, Floats, Ints
from .baseline import Baseline

FALSE_ALARMS = 0.025
"""Over all comparisons together. Half the promised 5%, since the clustering is only estimated."""

_STEPS = 50
_GAP_THAT_MATTERS = 0.1
_SHIFT_THAT_MATTERS = 0.15
"""In Cohen's h, which grows toward the ends: from 50% to 57.5%, or from 1% to 3%."""
# Where rows have no question, a few references such as "yes" and "no" may recur throughout a file.
# They recur in the next file too, so they are no sample of questions and must not blunt the test.
_FEWEST_REFERENCES, _LARGEST_DESIGN_EFFECT = 10, 10.0


class Sample(NamedTuple):
    scores: Floats
    passed: Bools
    questions: Ints
    """Each row's `question_code`. Rows that answer the same question tend to score alike."""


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
    unexplained: bool
    """Whether no mix of the calibration's right and wrong answers would give these scores."""


def question_code(question: str, references: tuple[str, ...]) -> int:
    """Equal for equal texts within a process, and negative where there is no question."""
    code = hash((question, references)) & sys.maxsize
    return code if question else ~code


def baseline(sample: Sample, weights: Floats, matching: Floats | None = None) -> Baseline:
    """Summarise a weighted sample. `matching` is each row's label, or its chance of a match."""
    scores, levels = sample.scores, np.linspace(0, 1, _STEPS + 1)
    quantiles = np.quantile(scores, levels, weights=weights, method="inverted_cdf")
    # Marks lie a little off the quantiles, so that rounding noise cannot split a tie.
    room = 1e-3 * (np.ptp(quantiles[1:-1]) or 1)
    digits = 1 - math.floor(math.log10(room))
    marks = np.unique(np.round([quantiles[0] - room, *(quantiles + room)], digits))

    def shares(weights: Floats) -> list[float]:
        return [round(float(np.average(scores <= mark, weights=weights)), 6) for mark in marks]

    classes = [] if matching is None else [weights * matching, weights * (1 - matching)]
    return Baseline(
        effective_rows=_effective_rows(sample, weights),
        pass_rate=round(float(np.average(sample.passed, weights=weights)), 6),
        scores=marks.tolist(),
        shares=shares(weights),
        class_shares=list(map(shares, classes)) if all(map(np.any, classes)) else [],
    )


def compare(before: Baseline, sample: Sample, comparisons: int = 1) -> Drift:
    """Raise the alarm for a change that is both beyond chance and large enough to matter.

    A two-sample Kolmogorov-Smirnov test looks at the whole distribution, and Fisher's exact test
    at the cut. `comparisons` is how many calls share the allowance of false alarms.
    """
    level, size = FALSE_ALARMS / (2 * comparisons), len(sample.scores)
    rows, pass_rate = _effective_rows(sample, np.ones(size)), float(sample.passed.mean())
    shares = np.searchsorted(np.sort(sample.scores), before.scores, side="right") / size
    gap = float(np.abs(shares - before.shares).max())
    by_chance = math.sqrt(math.log(2 / level) / 2 * (1 / rows + 1 / before.effective_rows))
    detectable = max(by_chance, _GAP_THAT_MATTERS)
    drifted = gap >= detectable or _pass_rate_moved(before, pass_rate, rows, level)
    odd = _gap_to_mixture(before, shares) >= detectable if before.class_shares else drifted
    return Drift(size, pass_rate, before.pass_rate, gap, min(detectable, 1.0), drifted, odd)


def _gap_to_mixture(before: Baseline, shares: Floats) -> float:
    """The distance that remains once any change in the share of right answers is allowed for.

    That is the label shift model of Saerens, Latinne and Decaestecker (2002).
    """
    matches, mismatches = np.array(before.class_shares)
    match_rates = np.linspace(0, 1, 101)[:, None]
    mixtures = match_rates * matches + (1 - match_rates) * mismatches
    return float(np.abs(mixtures - shares).max(axis=1).min())


def _pass_rate_moved(before: Baseline, pass_rate: float, rows: int, level: float) -> bool:
    then, now = (2 * math.asin(math.sqrt(rate)) for rate in (before.pass_rate, pass_rate))
    if abs(now - then) < _SHIFT_THAT_MATTERS:
        return False
    passed_then = round(before.pass_rate * before.effective_rows)
    return fisher_p_value(passed_then, before.effective_rows, round(pass_rate * rows), rows) < level


def fisher_p_value(hits: int, rows: int, other_hits: int, other_rows: int) -> float:
    """Fisher's exact two-sided test of two shares. A production install has no SciPy."""
    total = hits + other_hits
    counts = np.arange(max(0, total - other_rows), min(rows, total) + 1, dtype=float)
    k = counts[:-1]
    steps = np.log((rows - k) * (total - k) / ((k + 1) * (other_rows - total + k + 1)))
    logs = np.concatenate([[0], np.cumsum(steps)])
    chances = np.exp(logs - logs.max())
    return float(chances[chances <= chances[counts == hits] * (1 + 1e-7)].sum() / chances.sum())


def _effective_rows(sample: Sample, weights: Floats) -> int:
    """Kish's effective sample size, over the design effect of rows that share a question."""
    distinct, question = np.unique(sample.questions, return_inverse=True)
    effect = 1.0
    if len(distinct) >= _FEWEST_REFERENCES or distinct[-1] >= 0:
        # One made-up question, whose answers are all alike, decides where few rows are marked.
        answers = float(np.bincount(question)[question].mean())
        for marked in (sample.passed, sample.scores > np.median(sample.scores)):
            alone = weights * (marked - np.average(marked, weights=weights))
            together = np.bincount(question, alone)
            ratio = (together @ together + answers**2) / (alone @ alone + answers)
            effect = max(effect, float(ratio))
    rows = float(weights.sum() ** 2 / (weights @ weights))
    return max(1, round(rows / min(effect, _LARGEST_DESIGN_EFFECT)))
