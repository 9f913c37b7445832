"""One replay of a pool, judged on all of its rows."""

from typing import NamedTuple

import numpy as np

from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.simulation.replay import replay, spending
from cutline.workflow.stats.simulation.truth import Truth

from .peers import PEERS
from .pools import synthetic

BATCHES = 4


class Outcome(NamedTuple):
    """One model's result, in points or as a yes or no. NaN where no figure was given."""

    regret: float
    ready: float
    ready_too_soon: float
    """Ready while the regret exceeds two points."""
    recommended_ready: float
    no_signal: float
    f1_error: float = np.nan
    f1_width: float = np.nan
    precision_covered: float = np.nan
    recall_covered: float = np.nan
    f1_covered: float = np.nan


def outcomes(truth: Truth, budget: int, seed: int) -> list[Outcome]:
    *_, labelled = replay(truth, spending(budget, BATCHES), seed)
    result = calibrate(labelled, truth.objective)
    chosen = result.recommended is not None and result.models[result.recommended].verdict == "ready"
    found = []
    for name, model in result.models.items():
        regret, ready = truth.regret(name, model.threshold), model.verdict == "ready"
        outcome = Outcome(regret, ready, ready and regret > 2, chosen, model.verdict == "no_signal")
        if model.threshold is not None and model.precision and model.recall and model.f1:
            real = truth.curves[name].at(model.threshold)
            outcome = outcome._replace(
                f1_error=100 * (model.f1.value - real.f1),
                f1_width=100 * (model.f1.high - model.f1.low),
                precision_covered=model.precision.low <= real.precision <= model.precision.high,
                recall_covered=model.recall.low <= real.recall <= model.recall.high,
                f1_covered=model.f1.low <= real.f1 <= model.f1.high,
            )
        found.append(outcome)
    return found


def regret_on_part(rows: int, seen: int, budget: int, seed: int) -> float:
    """Judge on a whole synthetic pool the cuts that were made on its first `seen` rows."""
    whole = Truth(synthetic("10% flipped", seed, rows), Objective())
    truth = Truth(whole.pool.take(np.arange(seen)), whole.objective)
    *_, labelled = replay(truth, spending(budget, BATCHES), seed)
    models = calibrate(labelled, truth.objective).models
    return float(np.mean([whole.regret(name, model.threshold) for name, model in models.items()]))


def peer_regret(truth: Truth, peer: str, budget: int, seed: int) -> float:
    cuts = PEERS[peer](truth, budget, seed)
    return float(np.mean([truth.regret(*pair) for pair in zip(truth.curves, cuts, strict=True)]))
