"""The share of right answers, overall and in each group."""

import math
from collections.abc import Iterator

import numpy as np

from ..pool import Floats, Ints, Pool
from .estimator import Total, critical_value
from .forecast import first_settled, narrowing
from .predictors import MAIN_GROUPS
from .result import Rate, Rates
from .sample import Sample

PRECISION = 0.05
"""Rates are settled once the labels pin each to within this, either way."""


def estimate_rates(
    sample: Sample, confidence: float, passes: Floats | None = None, *, main_only: bool = False
) -> Rates:
    """`passes` is a grader's verdict on each row, as 1, 0 or NaN. `main_only` leaves out all but
    the largest groups, which alone decide whether the rates are settled."""
    pool, z = sample.pool, critical_value(confidence)

    def mean_of(rows: Ints) -> tuple[Total, Rate]:
        total = Total(sample, rows, pool.weights[rows] / pool.weights[rows].sum())
        size, luck = float(pool.weights[rows].sum()), _luck(total, z)
        unseen = max(1 - len(rows) / size, 0) ** 0.5  # A huge file's pool is a sample of it.
        file_luck = unseen * luck[0], unseen * luck[1]
        figures = [total.value, *total.interval(z, luck), *total.interval(z, file_luck)]
        value, low, high, file_low, file_high = np.clip(figures, 0, 1).tolist()
        alone = graded(pool, rows, passes)
        return total, Rate(value, low, high, file_low, file_high, round(size), total.labels, alone)

    sizes = np.bincount(pool.groups + 1, minlength=1)
    members = np.split(np.argsort(pool.groups, kind="stable"), np.cumsum(sizes)[:-1])[1:]
    main = np.argsort(-np.bincount(pool.groups + 1, pool.weights)[1:], kind="stable")[:MAIN_GROUPS]
    whole, overall = mean_of(np.arange(len(pool)))
    groups, needs, left = {}, 0, 0
    for group, rows in enumerate(members):
        if len(rows) and (group in main or not main_only):
            total, groups[pool.group_names[group]] = mean_of(rows)
            if group in main:
                needs, left = needs + _labels_needed(total, z), left + total.left
    # A label that serves several groups counts for each.
    needed = max(_labels_needed(whole, z), math.ceil(needs * min(whole.left / max(left, 1), 1)))
    sentence = _sentence(overall, confidence, needed)
    return Rates(overall, groups, confidence, not needed, needed, sentence, (*caveats(whole),))


def _labels_needed(total: Total, z: float) -> int:
    more, below, above = narrowing(total, z)
    return first_settled(more, below + above <= max(2 * PRECISION, sum(_luck(total, z)) / 2))


def _luck(total: Total, z: float) -> tuple[float, float]:
    """How far below and above the file's rate that of its source may lie.

    Wilson's interval, on as many independent rows as would vary as little (Korn and Graubard
    1998): no fewer than the questions, and no more than the rows.
    """
    coefficients, value = total.coefficients, min(max(total.value, 0), 1)
    questions = 1 / (np.bincount(total.row_questions, coefficients) ** 2).sum()
    predicted = float(coefficients @ total.expected)
    variance = total.question_variance(predicted)
    size = predicted * (1 - predicted) / variance if variance > 1e-15 else questions
    low, high = _wilson(value, np.clip(size, questions, 1 / (coefficients**2).sum()), z)
    return max(value - low, 0), max(high - value, 0)


def _wilson(share: float, size: float, z: float) -> tuple[float, float]:
    centre = share + z**2 / (2 * size)
    half = z * np.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2)
    return (centre - half) / (1 + z**2 / size), (centre + half) / (1 + z**2 / size)


def graded(pool: Pool, rows: Ints, passes: Floats | None) -> float | None:
    """The share of the rows that the grader passes, among those that it scored."""
    if passes is None or not len(scored := rows[~np.isnan(passes[rows])]):
        return None
    return float(np.average(passes[scored], weights=pool.weights[scored]))


def caveats(total: Total) -> Iterator[str]:
    """Why an interval is wider than its number of labels suggests."""
    if skipped := np.count_nonzero(total.undecided):
        yield (
            f"Skipped, unsure or tied: {skipped:,} of the drawn answers. The interval allows for "
            "them, and answers like them, being all right or all wrong. Label them to narrow it."
        )
    unreached = np.count_nonzero(total.open & (total.coverage == 0))
    if unreached and total.labels:
        yield (
            f"No labelled batch could have drawn {unreached:,} of the answers, so the interval "
            "allows for them being all right or all wrong. Label a new batch to narrow it."
        )


def _sentence(overall: Rate, confidence: float, needed: int) -> str:
    if not overall.labels:
        return "No label counts yet, so the rates are guesses. Draw a batch with `sample()`."
    found = (
        f"About {overall.value:.1%} of the answers are right ({confidence:.0%} interval "
        f"{overall.low:.1%} to {overall.high:.1%})."
    )
    if not needed:
        return f"{found} More labels would change little."
    return (
        f"{found} About {needed:,} more labels would fix each rate to ±{100 * PRECISION:g} points."
    )
