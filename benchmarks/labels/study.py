"""Replays of many pools over many seeds, each run once however many tables use it."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Pool
from cutline.workflow.stats.simulation.truth import Truth

from .pools import SYNTHETIC, read_pools, synthetic, thinned
from .runs import Outcome, outcomes, peer_regret

THINNED = ", thinned"
UNIFORM = "uniform, best point"
UNIFORM_BUDGETS = (50, 100, 200, 300, 400, 600, 800, 1000, 1400, 2000, 3000)


class Study:
    def __init__(self, folder: Path, seeds: int, workers: ProcessPoolExecutor) -> None:
        self.folder, self.seeds, self._workers = folder, seeds, workers
        self.ours, self.theirs = cache(self._ours), cache(self._theirs)

    @cached_property
    def real(self) -> list[str]:
        return list(_real(self.folder))

    def labels_to_match(self, names: Iterable[str], regret: float) -> str:
        """The size of the uniform sample whose best point has this mean regret."""
        curve = [
            np.mean([self.theirs(n, UNIFORM, size) for n in names]) for size in UNIFORM_BUDGETS
        ]
        falling = np.minimum.accumulate(curve)
        if regret < falling[-1]:
            return f"over {UNIFORM_BUDGETS[-1]:,}"
        return f"{np.exp(np.interp(-regret, -falling, np.log(UNIFORM_BUDGETS))):,.0f}"

    def over_seeds(self, run: Callable[[int], object]) -> list[object]:
        return list(self._workers.map(run, range(self.seeds), chunksize=10))

    def _ours(self, name: str, budget: int) -> Outcome:
        """Means over the seeds and the models."""
        return Outcome(*np.nanmean(self._each(name, outcomes, budget), axis=(0, 1)))

    def _theirs(self, name: str, peer: str, budget: int) -> float:
        return float(np.mean(self._each(name, peer_regret, peer, budget)))

    def _each(self, name: str, work: Callable[..., object], *arguments: object) -> list[object]:
        return self.over_seeds(partial(_run, self.folder, name, work, arguments))


def truth(folder: Path, name: str, seed: int = 0) -> Truth:
    """A thinned or synthetic pool is made anew for each seed."""
    if name in SYNTHETIC:
        return Truth(synthetic(name, seed), Objective())
    pool = _real(folder)[name.removesuffix(THINNED)]
    return Truth(thinned(pool, seed) if name.endswith(THINNED) else pool, Objective())


def _run(
    folder: Path, name: str, work: Callable[..., object], arguments: tuple, seed: int
) -> object:
    return work(truth(folder, name, seed), *arguments, seed)


@cache
def _real(folder: Path) -> dict[str, Pool]:
    return read_pools(folder)
