"""What people get who name no model, change their objective, or ask for the impossible."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.label_model.model import fit_label_model
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Pool
from cutline.workflow.stats.risk_control.planning.outlook import outlooks
from cutline.workflow.stats.sampling.draw import draw

from ..labels.pools import MODELS
from .cases import TARGETS, Case, precision_cases
from .methods import BATCHES, labelled

BUDGET = 200
EARLIER_LABELS = 100
EARLIER_OBJECTIVES = (None, "f1", "precision:0.85")


def rivals(pools: dict[str, Pool]) -> Iterator[list[Case]]:
    """Each pool and target of the precision cases, with every model."""
    for name, target in dict.fromkeys((c.name, c.objective.value) for c in precision_cases(pools)):
        yield [Case(name, pools[name], Objective("precision", target, model=m)) for m in MODELS]


def recommended(cases: list[Case], earlier: str | None, seeds: int) -> np.ndarray:
    """How often the recommended model is certified and misses, and its yield against the best."""
    truth, objective = cases[0].truth, Objective("precision", cases[0].objective.value)
    batches = [(Objective.parse(earlier), EARLIER_LABELS // 2)] * 2 if earlier else []
    batches += [(objective, BUDGET // BATCHES)] * BATCHES
    outcomes = np.zeros((seeds, 3))
    for seed in range(seeds):
        pool = truth.hidden()
        for aim, size in batches:
            pool = truth.answer(pool, draw(pool, aim, size, seed))
        result = calibrate(pool, objective)
        if result.recommended and (found := result.models[result.recommended]).guarantee:
            case = cases[MODELS.index(result.recommended)]
            missed, gain = case.judge(found.threshold)
            outcomes[seed] = 1, missed, gain * case.best / max(it.best for it in cases)
    return outcomes.mean(axis=0)


def by_reach(pools: dict[str, Pool]) -> dict[str, list[Case]]:
    """Cases whose target is out of reach, by how far, and those where it is within reach."""
    kinds: dict[str, list[Case]] = {"over 0.05 short": [], "up to 0.05 short": []}
    for name, model, target in product(pools, MODELS, TARGETS):
        case = Case(name, pools[name], Objective("precision", target, model=model))
        if (short := target - case.top_precision) > 0:
            kinds["over 0.05 short" if short > 0.05 else "up to 0.05 short"].append(case)
    return kinds | {"meets it, at a recall of 0.2": list(precision_cases(pools))}


def called_unreachable(case: Case, seeds: int) -> float:
    pools = (labelled(case, BUDGET, seed) for seed in range(seeds))
    found = (
        outlooks(pool, case.objective, fit_label_model(pool).chance)[MODELS[case.model]]
        for pool in pools
    )
    return float(np.mean([outlook.unreachable for outlook in found]))
