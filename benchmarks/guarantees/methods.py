"""Each way to spend a budget of labels on a case. All return a cut on `case.scores`, or None."""

import warnings

import numpy as np
from scipy.stats import binom

from cutline.workflow.stats.pool import Bools, Floats, Ints, Pool
from cutline.workflow.stats.risk_control.proof.certificate import certify
from cutline.workflow.stats.simulation.replay import replay, spending

from .cases import Case, curve

BATCHES = 4
_MAPIE_CUTS = 20


def labelled(case: Case, budget: int, seed: int) -> Pool:
    """The pool once the product's own sampler has spent the budget."""
    *_, pool = replay(case.truth, spending(budget, BATCHES), seed)
    return pool


def cutline(case: Case, budget: int, seed: int) -> float | None:
    """The cut that `calibrate` certifies, which is none until it has seen both classes."""
    pool = labelled(case, budget, seed)
    found = certify(pool, case.objective, case.model)
    if found is None or not np.ptp(pool.labels[pool.counted]):
        return None
    return case.sign * found.cut


def foresight(case: Case, budget: int) -> float:
    """The mean yield of one exact test of precision, told the best cut to spend every label on."""
    _, precision, recall = curve(case.scores, case.positive, case.objective)
    target, risk = case.objective.value, 1 - case.objective.confidence
    power = binom.cdf(binom.ppf(risk, budget, 1 - target) - 1, budget, 1 - precision)
    return np.max(power * recall * (precision >= target)) / case.best


def uniform(case: Case, budget: int, seed: int) -> float | None:
    """The best point that meets the target on a uniform sample's PR curve."""
    rows = _uniform_rows(case, budget, seed)
    cuts, held, other = curve(case.scores[rows], case.positive[rows], case.objective)
    meets = held >= case.objective.value
    return cuts[np.argmax(other * meets)] if meets.any() else None


def mapie(case: Case, budget: int, seed: int) -> float | None:
    """Learn-then-test on a uniform sample, with Holm's correction over cuts at even ranks."""
    from mapie.risk_control import BinaryClassificationController

    rows = _uniform_rows(case, budget, seed)
    cuts = np.quantile(case.scores, np.arange(_MAPIE_CUTS) / _MAPIE_CUTS)
    cuts = np.unique(cuts[cuts <= case.scores[rows].max()])  # It gives up on a cut with no row.
    controller = BinaryClassificationController(
        lambda scores: np.hstack([-scores, scores]),
        case.objective.kind,
        case.objective.value,
        case.objective.confidence,
        list_predict_params=cuts,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # when no cut is valid
        controller.calibrate(case.scores[rows, None], case.positive[rows].astype(int))
    return controller.best_predict_param


def bargain(case: Case, budget: int, seed: int) -> float | None:
    """BARGAIN's cut alone, without the single rows below it that it has seen to be positive."""
    from BARGAIN.process.BARGAIN_P import BARGAIN_P
    from BARGAIN.process.BARGAIN_R import BARGAIN_R

    # It cuts between ranks. Ties are shuffled so that the file's order cannot help or hurt it.
    shuffled = np.random.default_rng(seed).permutation(len(case.scores))
    order = shuffled[np.argsort(-case.scores[shuffled], kind="stable")]
    method = BARGAIN_P if case.objective.kind == "precision" else BARGAIN_R
    risk, target = 1 - case.objective.confidence, case.objective.value
    run = method(
        _Ranking(),
        _Labeller(case.positive[order]),
        delta=risk,
        target=target,
        budget=budget,
        seed=seed,
    )
    returned = np.isin(np.arange(len(order) + 1), run.process(np.arange(len(order))))
    ranks = int(np.argmin(returned))
    if method is BARGAIN_P:  # Its cuts are one row short of the multiples of a step.
        ranks = max(ranks - (ranks + 1) % (len(order) // run.M), 0)
    return case.scores[order[ranks - 1]] if ranks else None


class _Ranking:
    """BARGAIN's proxy for rows that are given best first."""

    def reset(self) -> None:
        pass

    def get_preds_and_scores(self, rows: Ints, _: Ints) -> tuple[Floats, Floats]:
        return np.ones(len(rows)), 1 - rows / len(rows)


class _Labeller:
    """BARGAIN's oracle."""

    def __init__(self, positive: Bools) -> None:
        self._positive = positive
        self._asked: set[int] = set()

    def reset(self) -> None:
        self._asked.clear()

    def get_pred(self, _: Ints, rows: Ints) -> Ints:
        self._asked.update(rows.tolist())
        return self._positive[rows].astype(int)

    def get_number_preds(self) -> int:
        return len(self._asked)


def _uniform_rows(case: Case, budget: int, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(len(case.scores))[:budget]


METHODS = {"Cutline": cutline, "BARGAIN": bargain, "MAPIE": mapie, "uniform PR curve": uniform}
