"""Replays of many pools over many seeds, each run once however many tables use it."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from cutline.workflow.stats.blend import BLEND
from cutline.workflow.stats.objective import DEFAULT_OBJECTIVE, Objective
from cutline.workflow.stats.simulation.truth import Truth

from .pools import SYNTHETIC, read_pool, separated, synthetic, thinned
from .runs import Outcome, outcomes, peer_regret

BUDGET = 100
THINNED = ", thinned"
JUDGED = ("nq301_judged", "mtrag")
SEPARATED = {
    f"AUC {auc}, {share:.0%} matches": (auc, share)
    for auc in (0.8, 0.92, 0.99, 0.999)
    for share in (0.5, 0.1, 0.02)
}
UNIFORM = "uniform, best point"
UNIFORM_BUDGETS = (100, 200, 400, 700, 1000, 1400)

T = TypeVar("T")


class Study:
    def __init__(self, folder: Path, seeds: int, workers: ProcessPoolExecutor) -> None:
        self.folder, self.seeds, self._workers = folder, seeds, workers
        self.real = sorted(path.stem for path in folder.glob("*.jsonl"))
        self.runs, self.theirs = cache(self._runs), cache(self._theirs)

    def ours(self, name: str, spec: str = DEFAULT_OBJECTIVE) -> list[Outcome]:
        """Every seed's outcome for each of the file's own scores."""
        return [it for run in self.runs(name, spec) for model, it in run.items() if model != BLEND]

    def blend(self, name: str) -> list[Outcome]:
        return [run[BLEND] for run in self.runs(name, DEFAULT_OBJECTIVE) if BLEND in run]

    def uniform_curve(self, names: Iterable[str], spec: str) -> list[float]:
        """The mean regret of a uniform sample's best point, at each of `UNIFORM_BUDGETS`."""
        return [
            float(np.mean([self.theirs(name, spec, UNIFORM, size) for name in names]))
            for size in UNIFORM_BUDGETS
        ]

    def labels_to_match(self, names: Iterable[str], spec: str, regret: float) -> str:
        """The size of the uniform sample whose best point has this mean regret."""
        falling = np.minimum.accumulate(self.uniform_curve(names, spec))
        if regret < falling[-1]:
            return f"over {UNIFORM_BUDGETS[-1]:,}"
        if regret > falling[0]:
            return f"under {UNIFORM_BUDGETS[0]:,}"
        return f"{np.exp(np.interp(-regret, -falling, np.log(UNIFORM_BUDGETS))):,.0f}"

    def over_seeds(self, run: Callable[[int], T]) -> list[T]:
        return list(self._workers.map(run, range(self.seeds), chunksize=10))

    def _runs(self, name: str, spec: str) -> list[dict[str, Outcome]]:
        return self.over_seeds(partial(_replayed, self.folder, name, spec))

    def _theirs(self, name: str, spec: str, peer: str, budget: int) -> float:
        regrets = self.over_seeds(partial(_by_peer, self.folder, name, spec, peer, budget))
        return float(np.mean(regrets))


def truth(folder: Path, name: str, spec: str = DEFAULT_OBJECTIVE, seed: int = 0) -> Truth:
    """A thinned or synthetic pool is made anew for each seed."""
    if name in SYNTHETIC:
        return Truth(synthetic(name, seed), Objective.parse(spec))
    if name in SEPARATED:
        return Truth(separated(*SEPARATED[name], seed), Objective.parse(spec))
    real = _real(folder, name.removesuffix(THINNED), spec)
    return Truth(thinned(real.pool, seed), real.objective) if name.endswith(THINNED) else real


def _replayed(folder: Path, name: str, spec: str, seed: int) -> dict[str, Outcome]:
    return outcomes(truth(folder, name, spec, seed), BUDGET, seed)


def _by_peer(folder: Path, name: str, spec: str, peer: str, budget: int, seed: int) -> float:
    return peer_regret(_unblended(truth(folder, name, spec, seed)), peer, budget, seed)


@lru_cache(maxsize=8)
def _unblended(truth: Truth) -> Truth:
    pool = truth.pool
    own = [place for place, model in enumerate(pool.models) if not model.fitted]
    models = tuple(pool.models[place] for place in own)
    return Truth(replace(pool, models=models, scores=pool.scores[:, own]), truth.objective)


@cache
def _real(folder: Path, name: str, spec: str) -> Truth:
    folder = folder.parent / "judged" if name in JUDGED else folder
    return Truth(read_pool(folder / f"{name}.jsonl"), Objective.parse(spec))
