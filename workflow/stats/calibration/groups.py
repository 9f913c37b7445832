"""How a cut treats each group, and a cut for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..estimation.posterior import PosteriorSamples
from ..metrics import Counts
from ..pool import COMPLETE, Floats, Ints, Pool
from .result import GroupResult

_UNFAIR = 0.15
"""How far outside the interval of its match rate a group's pass rate has to be."""
_MOST_GROUPS = 500
_FEWEST_ROWS, _FEWEST_LABELS = 20, 3


class _Group(NamedTuple):
    name: str
    rows: Ints
    """Those that its figures rest on. Empty if it gets no figures."""
    weights: Floats
    lack: str | None
    """Why it can have no cut of its own, if so."""


def group_results(
    posterior: PosteriorSamples, model: int, rows: Ints, threshold: float, own_cuts: bool
) -> dict[str, GroupResult]:
    """Each group's figures. Groups share one label model, so a small one leans on the others."""
    pool, results = posterior.pool, {}
    factors = posterior.prevalence_factors(rows, pool.population(model).weights)
    for name, members, weights, lack in _groups(pool, model):
        if not len(members):
            continue
        curve, cut = posterior.group_curve(model, members, weights, factors), threshold
        if own_cuts and not lack:
            cut = float(curve.thresholds[curve.counts.best(posterior.objective)])
        samples = posterior.group_samples(model, members, weights, factors, curve, cut)
        match_rate, pass_rate = samples.estimate(Counts.match_rate, cut), curve.at(cut).pass_rate
        results[name] = GroupResult(
            rows=round(float(weights[members].sum())),
            labels=int(np.count_nonzero(pool.counted[members])),
            threshold=cut,
            pass_rate=pass_rate,
            match_rate=match_rate,
            precision=samples.estimate(Counts.precision, cut),
            recall=samples.estimate(Counts.recall, cut),
            f1=samples.estimate(Counts.f, cut),
            false_pass_rate=samples.estimate(Counts.false_pass_rate, cut),
            unfair=not match_rate.low - _UNFAIR <= pass_rate <= match_rate.high + _UNFAIR,
        )
    return results


def without_own_cut(pool: Pool, model: int) -> dict[str, list[str]]:
    """The groups that keep the model's common cut, by the reason. It completes "They have"."""
    found: dict[str, list[str]] = {}
    for group in _groups(pool, model):
        if group.lack:
            found.setdefault(group.lack, []).append(group.name)
    return found


def _groups(pool: Pool, model: int) -> Iterator[_Group]:
    """In their own order. A lone group is the file itself, and is not given."""
    sizes = np.bincount(pool.groups + 1, pool.weights, minlength=len(pool.group_names) + 1)
    if np.count_nonzero(sizes) < 2:
        return
    largest = set(np.argsort(-sizes[1:], kind="stable")[:_MOST_GROUPS].tolist())
    order = np.argsort(pool.groups, kind="stable")
    starts = np.searchsorted(pool.groups[order], np.arange(len(sizes)))
    scored, population = ~np.isnan(pool.scores[:, model]), pool.population(model).weights
    for group, name in enumerate(pool.group_names):
        rows = order[starts[group] : starts[group + 1]]
        weights = pool.weights if scored[rows].sum() >= COMPLETE * len(rows) else population
        rows = rows[scored[rows] & (weights[rows] > 0)]
        if group not in largest:
            yield _Group(name, rows[:0], weights, f"fewer rows than {_MOST_GROUPS} other groups")
        elif len(rows) < min(_FEWEST_ROWS, COMPLETE * sizes[group + 1]) or not len(rows):
            yield _Group(name, rows[:0], weights, "too few scored rows")
        else:
            yield _Group(name, rows, weights, _lack(pool, rows))


def _lack(pool: Pool, rows: Ints) -> str | None:
    labels = pool.labels[rows[pool.counted[rows]]]
    if len(rows) < _FEWEST_ROWS:
        return f"fewer than {_FEWEST_ROWS} rows"
    if len(labels) < _FEWEST_LABELS:
        return f"fewer than {_FEWEST_LABELS} labels"
    if len(labels) == len(rows) and not np.ptp(labels):
        return "the same label on every row"
    return None
