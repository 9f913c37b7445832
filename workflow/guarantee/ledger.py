"""How the risk of a false promise is shared among all the tests that a workspace ever runs.

Precision and recall of either class are four measures, each with a ledger of its own. A batch's
plan records the tests that it opened, before any of their labels exist.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..objective import Objective
from ..pool import Pool
from .stream import Stream

_FIRST_TARGET = 0.85
_SMALL_POOL = 500


@dataclass(frozen=True)
class Walk:
    """Cuts tested in turn, up to the first that fails."""

    start: int
    risk: float


@dataclass(frozen=True, eq=False)
class Study:
    """One target and model, on a stream whose order was drawn after they were chosen."""

    stream: Stream
    walks: tuple[Walk, ...]


def census_share(pool: Pool) -> float:
    """The share kept for whole files and uniform samples: more where they are likely to matter."""
    first = next((batch for batch in pool.batches if batch.kind != "whole"), None)
    if first and first.kind == "drawn" and (first.horizon > _SMALL_POOL or "opens" in first.plan):
        return 0.05
    return 0.5


def next_share(pool: Pool, objective: Objective) -> float:
    """The share of a target that is opened now. All the shares sum to under 1."""
    earlier = len(list(_openings(pool, objective)))
    share = (1 - _FIRST_TARGET) / (earlier * (earlier + 1)) if earlier else _FIRST_TARGET
    return share * (1 - (census_share(pool) if pool.batches else 0.05))


def opening(pool: Pool, objective: Objective, seed: int) -> dict[str, Any]:
    """The record of a new target. Its `walks` give each model's starts with their shares."""
    files = [pool.numbers[b.rows[[0, -1]]].tolist() for b in pool.batches if b.kind == "whole"]
    return {
        "measure": _measure(objective),
        "target": objective.value,
        "prevalence": _prevalence(objective),
        "seed": seed,
        "labelled_files": files,
        "walks": {},
    }


def studies(pool: Pool, objective: Objective, model: int) -> Iterator[Study]:
    """The model's studies of this target, and of higher ones, whose cuts meet it too."""
    for position, record in _openings(pool, objective):
        if (
            record["target"] >= objective.value
            and record["prevalence"] == _prevalence(objective)
            and pool.models[model].name in record["walks"]
        ):
            yield study(pool, objective, model, record, position)


def study(
    pool: Pool, objective: Objective, model: int, record: Mapping[str, Any], position: int
) -> Study:
    """The study that `record` opened, after `position` batches."""
    members, seen = pool.subsample.copy(), np.zeros(len(pool), dtype=bool)
    for first, last in record["labelled_files"]:
        members &= (pool.numbers < first) | (pool.numbers > last)
    for batch in pool.batches[:position]:
        if batch.kind == "random":
            members[batch.rows] = False
        elif batch.kind == "drawn":
            seen[pool.texts[batch.rows]] = True
    target = record["target"]
    # A missed positive weighs more than a caught one, so labels are worth more among unflagged
    # rows. This ratio is the best one where the cut flags half of the pool.
    thinning = min(((1 - target) / target) ** 0.5, 1) if objective.kind == "recall" else 1
    aim = replace(objective, value=target)
    stream = Stream(pool, aim, model, record["seed"], members, seen[pool.texts], thinning)
    shares = record["walks"].get(pool.models[model].name, ())
    return Study(stream, tuple(Walk(at, part * (1 - aim.confidence)) for at, part in shares))


def _openings(pool: Pool, objective: Objective) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for position, batch in enumerate(pool.batches):
        if batch.plan.get("opens", {}).get("measure") == _measure(objective):
            yield position, batch.plan["opens"]


def _measure(objective: Objective) -> str:
    return f"{objective.kind} of {objective.positive}"


def _prevalence(objective: Objective) -> float | None:
    """Recall is the same at any prevalence."""
    return objective.prevalence if objective.kind == "precision" else None
