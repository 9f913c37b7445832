"""The next batch for a guaranteed target.

A test reads the rows in its preregistered order. A batch takes the next rows of that order, and
goes further along it in the ranges of scores that the next cut's test still needs.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...label_model.model import fit_label_model
from ...objective import Objective
from ...pool import UNLABELLED, Batch, Floats, Ints, Pool
from ..proof.preregistration import Design
from ..proof.prevalence import reweighted
from ..proof.stream import Stream
from .design import choose_design
from .forecast import Forecast, forecast
from .opening import candidates, open_studies
from .pilot import draw_pilot

AFFORDABLE = 200
"""A model's prospects are judged by what this many more labels would prove."""
_SWITCH = 0.25
"""By how much a model's prospects must beat those of the one with most alpha to take its labels."""
CLEAR_GAIN = 0.03
"""The least gain in recall or precision that is worth asking for."""


def draw_for_target(
    pool: Pool, objective: Objective, size: int, rng: np.random.Generator, chance: Floats
) -> Batch:
    """`size` askable rows with distinct texts, and the rows met on the way that need no asking."""
    objective = objective.tested
    if pilot := draw_pilot(pool, objective, size, rng, chance):
        return pilot
    seed = int(rng.integers(1, 2**53))

    def design(models: list[int]) -> Design:
        # Labels that do not count yet may enter the test later, so they must not shape it.
        counted = np.where(pool.counted, pool.labels, UNLABELLED)
        known = chance
        if ((pool.labels >= 0) & ~pool.counted).any():
            known = fit_label_model(replace(pool, labels=counted), steer=True).chance
        return choose_design(pool, objective, models, known, seed)

    studies, plan = open_studies(pool, objective, candidates(pool, objective), design, freeze=True)
    ahead = _most_promising([forecast(study, chance) for study in studies])
    stream = ahead.stream

    # Labels go to the rows that are earliest in the stream for the depth that their zone needs.
    needs = _aim(ahead, size) + 1e-9
    labelled = size + np.count_nonzero(pool.chosen & stream.members & ~stream.seen)
    spread = spread_share(objective, spread_before=bool(stream.seen.any())) * labelled
    floor = spread / max(int(np.sum(stream.members & pool.subsample)), 1)
    needs = np.maximum(needs * _stretch(stream, needs, size), floor)
    stretch = _stretch(stream, needs, size)
    rows = _new_rows(stream, needs, stretch, rng)

    plan["reached"] = _record(stream, np.minimum(needs * stretch, 1))
    before = np.minimum(_depths_so_far(stream), stream.places)[rows]
    probabilities = (_depths(stream.pool, plan["reached"])[rows] - before) / (1 - before)
    return Batch("drawn", rows, probabilities, len(pool), plan)


def spread_share(objective: Objective, spread_before: bool = False) -> float:
    """The share of labels spread over all rows: for the other figures, and for a prevalence."""
    if reweighted(objective):
        return 0.4
    return 0.02 if spread_before else 0.06


def _most_promising(forecasts: list[Forecast]) -> Forecast:
    """The model that can prove the most, and once that one is done, those with no cut yet."""
    # Labels that are split among several models prove nothing for any.
    hopeful = [it for it in forecasts if not it.unreachable] or forecasts
    most = max(it.alpha for it in hopeful)
    leader = max(it.within(AFFORDABLE) for it in hopeful if it.alpha == most)
    forecasts = [
        it for it in forecasts if it.alpha >= most or it.within(AFFORDABLE) > leader + _SWITCH
    ]
    forecasts = sorted(
        forecasts,
        key=lambda it: (-it.within(AFFORDABLE), it.costs.min(), it.unreachable, -it.ceiling),
    )
    best = forecasts[0]
    if best.certified.any() and best.within(AFFORDABLE) < best.secured + CLEAR_GAIN:
        return next((it for it in forecasts if not (it.certified.any() or it.unreachable)), best)
    return best


def _aim(ahead: Forecast, size: int) -> Floats:
    """The depths for the best cut that this batch can prove, or else for the nearest."""
    gains = (ahead.merit > ahead.within(0)) & np.isfinite(ahead.costs)
    if not gains.any():
        return ahead.exploration
    feasible = gains & (ahead.costs <= max(size, ahead.costs[gains].min()))
    return np.asarray(ahead.depths[np.argmax(np.where(feasible, ahead.merit, -1))])


def _stretch(stream: Stream, needs: Floats, size: int) -> float:
    """The multiple of `needs` that takes in `size` new texts."""
    pool = stream.pool
    rows = np.flatnonzero(pool.askable & pool.subsample)
    turns = np.full(len(pool), np.inf)
    np.minimum.at(turns, pool.text_ids[rows], _turns(stream, needs)[rows])
    return float(np.partition(turns, size)[size]) if size < len(pool) else np.inf


def _turns(stream: Stream, needs: Floats) -> Floats:
    """The multiple of `needs` at which each row is reached."""
    return stream.places / needs[stream.zones]


def _new_rows(stream: Stream, needs: Floats, stretch: float, rng: np.random.Generator) -> Ints:
    pool = stream.pool
    reached = pool.subsample & (_turns(stream, needs) < stretch)
    for batch in pool.batches:
        reached[batch.rows] = False
    rows = rng.permutation(np.flatnonzero(reached))
    # Only one of several twins is asked about. The others join a later batch for free.
    kept = ~pool.askable[rows]
    kept[np.unique(pool.text_ids[rows], return_index=True)[1]] = True
    return np.asarray(rows[kept])


def _record(stream: Stream, depths: Floats) -> dict[str, Any]:
    """Each zone's depth as a step function of the score, which outlives the zones."""
    steps = np.flatnonzero(np.diff(depths))
    order = -1 if stream.objective.positive == "match" else 1
    return {
        "seed": stream.seed,
        "model": stream.pool.models[stream.model].name,
        "scores": stream.cuts[steps][::order].tolist(),
        "depths": depths[np.append(steps, -1)][::order].tolist(),
        "unscored": float(depths[-1]),
    }


def _depths(pool: Pool, record: Mapping[str, Any]) -> Floats:
    """How deep a batch reached at each row's score."""
    names = [model.name for model in pool.models]
    if record["model"] not in names:
        return np.zeros(len(pool))
    scores = pool.scores[:, names.index(record["model"])]
    depths = np.array(record["depths"])[np.searchsorted(record["scores"], scores, side="right")]
    return np.where(np.isnan(scores), record["unscored"], depths)


def _depths_so_far(stream: Stream) -> Floats:
    pool = stream.pool
    deepest = np.zeros(len(pool))
    for batch in pool.batches:
        if batch.plan.get("reached", {}).get("seed") == stream.seed:
            depths = _depths(pool, batch.plan["reached"])[: batch.horizon]
            deepest[: batch.horizon] = np.maximum(deepest[: batch.horizon], depths)
    return deepest
