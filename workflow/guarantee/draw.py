"""The next batch for a precision or recall target."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..objective import Objective
from ..pool import Batch, Floats, Pool
from . import ledger
from .forecast import Forecast, forecast, propose
from .proof import reweighted
from .stream import SHARES, Stream

_EVERYWHERE = 0.06
"""The share of labels spread over all rows, for the sake of the other figures."""
_EVERYWHERE_REWEIGHTED = 0.4
"""The same where the test must also bound the file's share of positives."""
_FAR = 200
"""A model's prospects are judged by what this many more labels would prove."""


def draw_for_target(
    pool: Pool, objective: Objective, size: int, rng: np.random.Generator, chance: Floats
) -> Batch:
    """`size` askable rows with distinct texts, and the rows met on the way that need no asking."""
    scored = np.flatnonzero(~np.isnan(pool.scores).all(axis=0)).tolist()
    models = [m for m in scored if pool.models[m].name == objective.model] or scored
    studies = [
        study
        for model in models
        for study in ledger.studies(pool, objective, model)
        if study.stream.objective.value == objective.value
    ]
    plan: dict[str, Any] = {}
    if unstudied := sorted(set(models) - {study.stream.model for study in studies}):
        plan["opens"] = record = propose(pool, objective, unstudied, chance, _seed(rng))
        studies += [ledger.study(pool, objective, m, record, len(pool.batches)) for m in unstudied]
    outlook = max((forecast(study, chance) for study in studies), key=_prospects)
    stream = outlook.stream

    # Labels go to the rows that are earliest in the stream for the depth that their zone needs.
    needs = _aim(outlook, size) + 1e-9
    share = _EVERYWHERE_REWEIGHTED if reweighted(objective) else _EVERYWHERE
    labelled = size + np.count_nonzero(pool.chosen & stream.members & ~stream.seen)
    floor = share * labelled / max(stream.members.sum(), 1)
    needs = np.maximum(needs * _stretch(stream, needs, size), floor)
    stretch = _stretch(stream, needs, size)
    reached = pool.subsample & (stream.places / needs[stream.zones] < stretch)
    for batch in pool.batches:
        reached[batch.rows] = False
    rows = rng.permutation(np.flatnonzero(reached))
    # Only one of several twins is asked about. The others join a later batch for free.
    asked = ~pool.askable[rows]
    asked[np.unique(pool.texts[rows], return_index=True)[1]] = True
    rows = rows[asked]

    plan["reaches"] = _record(stream, np.minimum(needs * stretch, 1))
    before = np.zeros(len(pool))
    for batch in pool.batches:
        if batch.plan.get("reaches", {}).get("seed") == stream.seed:
            depths = _depths(pool, batch.plan["reaches"])[: batch.horizon]
            before[: batch.horizon] = np.maximum(before[: batch.horizon], depths)
    before = np.minimum(before, stream.places)[rows]
    probabilities = (_depths(pool, plan["reaches"])[rows] - before) / (1 - before)
    return Batch("drawn", rows, probabilities, len(pool), plan)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1, 2**53))


def _prospects(outlook: Forecast) -> tuple[float, float]:
    within_reach = outlook.worth[outlook.costs <= _FAR].max(initial=0)
    return within_reach, -outlook.costs.min()


def _aim(outlook: Forecast, size: int) -> Floats:
    """The depths for the best cut that this batch can prove, or else for the nearest."""
    costs = np.where(outlook.worth > outlook.secured, outlook.costs, np.inf)
    costs[costs == 0] = np.inf
    if np.isinf(costs.min()):
        return (np.arange(len(SHARES) + 1) <= outlook.hope).astype(float)
    best = np.argmax(np.where(costs <= max(size, costs.min()), outlook.worth, -1))
    return np.asarray(outlook.depths[best])


def _stretch(stream: Stream, needs: Floats, size: int) -> float:
    """The multiple of `needs` that takes in `size` new texts."""
    pool = stream.pool
    rows = np.flatnonzero(pool.askable & pool.subsample)
    turns = np.full(len(pool), np.inf)
    np.minimum.at(turns, pool.texts[rows], stream.places[rows] / needs[stream.zones[rows]])
    return float(np.partition(turns, size)[size]) if size < len(pool) else np.inf


def _record(stream: Stream, depths: Floats) -> dict[str, Any]:
    """Each zone's depth as a step function of the score, which outlives the zones."""
    steps = np.flatnonzero(np.diff(depths[:-1]))
    order = -1 if stream.objective.positive == "match" else 1
    return {
        "seed": stream.seed,
        "model": stream.pool.models[stream.model].name,
        "scores": stream.cuts[steps][::order].tolist(),
        "depths": depths[np.append(steps, -2)][::order].tolist(),
        "unscored": float(depths[-1]),
    }


def _depths(pool: Pool, record: Mapping[str, Any]) -> Floats:
    """How deep a batch reached at each row's score."""
    names = [model.name for model in pool.models]
    scores = pool.scores[:, names.index(record["model"])]
    depths = np.array(record["depths"])[np.searchsorted(record["scores"], scores, side="right")]
    return np.where(np.isnan(scores), record["unscored"], depths)
