"""Replay a fully labelled pool through the product's own sampler and calibrator."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ....errors import InputError
from ...common.progress import Progress, silent
from ..calibration.calibrate import calibrate
from ..objective import Objective
from ..pool import Pool
from ..sampling.draw import draw
from .truth import Truth


@dataclass(frozen=True)
class Step:
    """Means over the models and the seeds, after one more batch."""

    labels: int
    regret: float
    """Points of the objective lost against the best cut on the whole file."""
    uniform_regret: float
    """The same for the best point of a uniform sample of as many rows."""
    ready: float
    """The share of verdicts that are `ready`."""


@dataclass(frozen=True)
class Simulation:
    objective: str
    rows: int
    models: list[str]
    seeds: int
    points: list[Step]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def simulate(
    pool: Pool,
    objective: Objective,
    *,
    budget: int = 200,
    batches: int = 4,
    seeds: int = 20,
    progress: Progress = silent,
) -> Simulation:
    """Regret against labels spent, beside a uniform sample."""
    if min(budget, batches, seeds) < 1:
        raise InputError("A replay needs a budget, batches and seeds of at least 1 each.")
    source = Truth(pool, objective)
    present = [model.name for model in source.hidden().models]
    names = [name for name in present if name in source.curves]
    names = [objective.model] if objective.model in names else names
    judged = {i: name for i, name in enumerate(present) if name in names}
    totals = spending(min(budget, len(np.unique(pool.text_ids))), batches)
    outcomes = np.empty((seeds, len(totals), len(judged), 3))
    for seed in range(seeds):
        progress("Replaying", seed, seeds)
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(pool.subsample))
        for step, labelled in enumerate(replay(source, totals, seed)):
            results, truth = calibrate(labelled, objective).models, source.of(labelled)
            outcomes[seed, step] = [
                (
                    truth.regret(name, results[name].threshold),
                    truth.regret(name, truth.read_off(model, shuffled[: totals[step]])),
                    results[name].verdict == "ready",
                )
                for model, name in judged.items()
            ]
    progress("Replaying", seeds, seeds)
    means = outcomes.mean(axis=(0, 2)).tolist()
    points = [Step(labels, *mean) for labels, mean in zip(totals, means, strict=True)]
    rows = round(float(pool.weights.sum()))
    return Simulation(objective.spec, rows, list(judged.values()), seeds, points)


def spending(budget: int, batches: int) -> list[int]:
    """The labels spent after each of some equal batches."""
    return sorted({budget * (i + 1) // batches for i in range(batches)} - {0})


def replay(truth: Truth, totals: list[int], seed: int) -> Iterator[Pool]:
    """The pool after each batch has been drawn and answered."""
    pool = truth.hidden()
    for size in np.diff([0, *totals]).tolist():
        pool = truth.answer(pool, draw(pool, truth.objective, size, seed))
        yield pool
