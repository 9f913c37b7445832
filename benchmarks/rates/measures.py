"""One replay of each experiment. The labels come from the pool, through the product's sampler."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Floats, Pool
from cutline.workflow.stats.rates.comparison import compare_systems
from cutline.workflow.stats.rates.rates import estimate_rates
from cutline.workflow.stats.rates.result import Rate, SystemComparison
from cutline.workflow.stats.rates.sample import Sample
from cutline.workflow.stats.simulation.replay import replay
from cutline.workflow.stats.simulation.truth import Truth

LABELS, BATCH, CONFIDENCE = 100, 25, 0.9


class Trial(NamedTuple):
    """One estimate against the whole file's value."""

    error: float
    covered: bool
    """By the interval for further questions."""
    file_covered: bool
    """By the narrower interval for these rows."""
    width: float


def trial(rate: Rate, truth: float) -> Trial:
    def holds(low: float, high: float) -> bool:
        return bool(low - 1e-9 <= truth <= high + 1e-9)

    covered = holds(rate.low, rate.high), holds(rate.file_low, rate.file_high)
    return Trial(rate.value - truth, *covered, rate.high - rate.low)


def looks(pool: Pool, objective: str, seed: int, labels: int = LABELS) -> Iterator[Sample]:
    """The sample after each batch."""
    totals = list(range(BATCH, labels + 1, BATCH))
    return map(Sample, replay(Truth(pool, Objective.parse(objective)), totals, seed))


def true_difference(pool: Pool, a: str, b: str) -> float:
    """B's rate less A's on the questions that both answered, counted without the product."""
    sides = [pool.groups == pool.group_names.index(name) for name in (a, b)]
    shared = np.isin(pool.question_ids, np.intersect1d(*(pool.question_ids[s] for s in sides)))
    return float(pool.labels[sides[1] & shared].mean() - pool.labels[sides[0] & shared].mean())


def every_rate(pool: Pool, objective: str, seed: int) -> dict[tuple[str, ...], Trial]:
    """The overall rate as (), each system's as (name,), and each difference as (a, b)."""
    *_, sample = looks(pool, objective, seed)
    rates = estimate_rates(sample, CONFIDENCE)
    trials: dict[tuple[str, ...], Trial] = {(): trial(rates.overall, pool.labels.mean())}
    for group, name in enumerate(pool.group_names):
        trials[name,] = trial(rates.groups[name], pool.labels[pool.groups == group].mean())
    for a, b in combinations(pool.group_names, 2):
        found = compare_systems(sample, a, b, CONFIDENCE)
        trials[a, b] = trial(found.difference, true_difference(pool, a, b))
    return trials


def comparisons(
    pool: Pool, a: str, b: str, seed: int, labels: int = LABELS
) -> Iterator[SystemComparison]:
    """The comparison after each batch that was drawn for it."""
    for sample in looks(pool, f"compare:{a},{b}", seed, labels):
        yield compare_systems(sample, a, b, CONFIDENCE)


def ppi(labels: Floats, prediction: Floats, seed: int) -> Trial:
    """ppi-python's PPI++ on a uniform sample of the rows."""
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    rows = np.random.default_rng([seed, 7]).permutation(len(labels))
    given = labels[rows[:LABELS]].astype(float), *np.split(prediction[rows], [LABELS])
    value = ppi_mean_pointestimate(*given).item()
    low, high = (end.item() for end in ppi_mean_ci(*given, alpha=1 - CONFIDENCE))
    covered = bool(low <= labels.mean() <= high)
    return Trial(value - labels.mean(), covered, covered, high - low)


def uniform_variance(values: Floats, size: int) -> float:
    """The exact mean squared error of the mean of a uniform sample, without replacement."""
    return float(values.var(ddof=1) / size * (1 - size / len(values)))
