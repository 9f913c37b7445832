"""The share of right answers, overall and in each group."""

from collections.abc import Iterator

import numpy as np

from ..pool import Bools, Floats, Pool
from .contrasts import mean_of
from .estimator import Total, critical_value
from .forecast import first_settled, shrinkage
from .result import Rate, Rates
from .sample import Sample

PRECISION = 0.05
"""Rates are settled once the labels pin each to within this, either way."""


def estimate_rates(sample: Sample, confidence: float, passes: Floats | None = None) -> Rates:
    """`passes` is a grader's verdict on each row, as 1, 0 or NaN."""
    pool, z = sample.pool, critical_value(confidence)
    parts: dict[str | None, Bools] = {None: np.ones(len(pool), dtype=bool)}
    for group, name in enumerate(pool.group_names):
        if pool.weights[members := pool.groups == group].sum():
            parts[name] = members
    found = {name: _rate(sample, members, z, passes) for name, members in parts.items()}
    overall, overall_needs = found.pop(None)
    groups = {str(name): rate for name, (rate, _) in found.items()}
    needed = max(overall_needs, sum(needs for _, needs in found.values()))
    needed = min(needed, int(sample.open.sum()))
    sentence = _sentence(overall, confidence, needed)
    notes = tuple(caveats(Total(sample, mean_of(pool, parts[None]))))
    return Rates(overall, groups, confidence, not needed, needed, sentence, notes)


def _rate(sample: Sample, members: Bools, z: float, passes: Floats | None) -> tuple[Rate, int]:
    """The rate, and how many more labels it needs."""
    pool = sample.pool
    total = Total(sample, mean_of(pool, members))
    value = min(max(total.value, 0), 1)
    file_low, file_high = np.clip(total.file_interval(z), 0, 1).tolist()
    luck = np.abs(np.subtract(_wilson(value, _effective_questions(total, value), z), value))
    below, above = np.hypot(total.sampling_error(z), luck) + total.unknowable
    # The two sources of error cannot reach further than one after the other.
    below, above = min(below, value - file_low + luck[0]), min(above, file_high - value + luck[1])
    rate = Rate(
        value=value,
        low=float(max(value - below, 0)),
        high=float(min(value + above, 1)),
        file_low=file_low,
        file_high=file_high,
        rows=round(float(pool.weights[members].sum())),
        labels=total.labels,
        grader=graded(pool, members, passes),
    )
    more, below, above = shrinkage(total, z)
    return rate, first_settled(more, (below + above) / 2 <= max(PRECISION, luck.mean() / 2))


def _effective_questions(total: Total, value: float) -> float:
    """How many independent rows would vary as little (Korn and Graubard 1998)."""
    coefficients, questions = total.coefficients, total.sample.pool.question_ids
    least = 1 / (np.bincount(questions, coefficients) ** 2).sum()
    variance = total.question_variance(coefficients @ total.sample.expected)
    size = value * (1 - value) / variance if variance > 1e-12 else least
    return float(np.clip(size, least, 1 / (coefficients**2).sum()))


def _wilson(share: float, size: float, z: float) -> tuple[float, float]:
    centre = share + z**2 / (2 * size)
    half = z * np.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2)
    return (centre - half) / (1 + z**2 / size), (centre + half) / (1 + z**2 / size)


def graded(pool: Pool, members: Bools, passes: Floats | None) -> float | None:
    """The share of the rows that the grader passes, among those that it scored."""
    if passes is None or not pool.weights[scored := members & ~np.isnan(passes)].sum():
        return None
    return float(np.average(passes[scored], weights=pool.weights[scored]))


def caveats(total: Total) -> Iterator[str]:
    """Why an interval is wider than its number of labels suggests."""
    sample = total.sample
    if skipped := np.count_nonzero(total.involved & sample.undecided):
        yield (
            f"Skipped, unsure or tied: {skipped:,} of the drawn answers. The interval allows for "
            "them, and answers like them, being all right or all wrong. Label them to narrow it."
        )
    unreached = np.count_nonzero(total.involved & sample.open & (sample.coverage == 0))
    if unreached and sample.known.any():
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
