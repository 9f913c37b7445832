"""One replay of a pool, judged on all of its rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.calibration.result import ModelResult
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.simulation.replay import replay, spending
from cutline.workflow.stats.simulation.truth import Truth

from .peers import PEERS
from .pools import synthetic

BATCHES = 4
FIGURES = ("precision", "recall", "f1", "macro_f1", "accuracy", "kappa")
POOR_KAPPA = 0.35


class Outcome(NamedTuple):
    """One model's result, in points or as a yes or no. NaN where no figure was given."""

    regret: float
    ready: float
    ready_too_soon: float
    """Ready while the regret exceeds two points."""
    no_signal: float
    poor: float = np.nan
    """The cut's true kappa is under `POOR_KAPPA`."""
    ready_though_poor: float = 0.0
    f1_error: float = np.nan
    f1_width: float = np.nan
    precision: float = np.nan
    """Whether the interval held the truth. So for the other `FIGURES`."""
    recall: float = np.nan
    f1: float = np.nan
    macro_f1: float = np.nan
    accuracy: float = np.nan
    kappa: float = np.nan

    @property
    def coverages(self) -> list[float]:
        return [getattr(self, figure) for figure in FIGURES]


def outcomes(truth: Truth, budget: int, seed: int) -> dict[str, Outcome]:
    """By model. The blend is judged as that replay's labels made it."""
    *_, labelled = replay(truth, spending(budget, BATCHES), seed)
    # The groups still have their terms in the label model, but no figures of their own.
    models = calibrate(replace(labelled, group_names=()), truth.objective).models
    truth = truth.of(labelled)
    return {name: _outcome(truth, name, model) for name, model in models.items()}


def _outcome(truth: Truth, name: str, model: ModelResult) -> Outcome:
    regret, ready = truth.regret(name, model.threshold), model.verdict == "ready"
    outcome = Outcome(regret, ready, ready and regret > 2, model.verdict == "no_signal")
    if model.threshold is None or model.f1 is None:
        return outcome
    real = truth.curves[name].at(model.threshold)
    intervals = {figure: getattr(model, figure) for figure in FIGURES}
    return outcome._replace(
        poor=real.kappa < POOR_KAPPA,
        ready_though_poor=ready and real.kappa < POOR_KAPPA,
        f1_error=100 * (model.f1.value - real.f1),
        f1_width=100 * (model.f1.high - model.f1.low),
        **{
            key: it.low - 1e-9 <= getattr(real, key) <= it.high + 1e-9
            for key, it in intervals.items()
        },
    )


def mean(runs: list[Outcome]) -> Outcome:
    return Outcome(*np.nanmean(runs, axis=0))


def regret_on_part(rows: int, seen: int, budget: int, seed: int) -> float:
    """Judge on a whole synthetic pool the cuts that were made on its first `seen` rows."""
    whole = Truth(synthetic("10% flipped", seed, rows), Objective())
    truth = Truth(whole.pool.take(np.arange(seen)), whole.objective)
    *_, labelled = replay(truth, spending(budget, BATCHES), seed)
    models = calibrate(labelled, truth.objective).models
    return float(np.mean([whole.regret(name, model.threshold) for name, model in models.items()]))


def peer_regret(truth: Truth, peer: str, budget: int, seed: int) -> float:
    """The mean over the models of `truth`, which must have no fitted one."""
    cuts = PEERS[peer](truth, budget, seed)
    return float(np.mean([truth.regret(*pair) for pair in zip(truth.curves, cuts, strict=True)]))
