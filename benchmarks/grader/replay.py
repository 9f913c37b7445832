"""Label one half of a pool's questions as a user would, and grade the other half."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from cutline.workflow.stats.blend import BLEND, CASCADE
from cutline.workflow.stats.blend.columns import Fitted, fit_models
from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.calibration.result import Calibration
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Bools, Floats, Pool, PoolModel
from cutline.workflow.stats.sampling.draw import draw
from cutline.workflow.stats.simulation.truth import Truth

from ..scored import question_ids, records

JUDGE = "judge"
_BATCHES = 4


class Replay(NamedTuple):
    result: Calibration
    fitted: Fitted
    labels: Bools
    """People's labels, for every row of the pool."""
    scores: dict[str, Floats]
    """Each model's, for every row, as production computes them."""
    unseen: Bools

    def passes(self, model: str | None) -> Bools:
        """Where there is no threshold, every row gets the commoner label."""
        if model is None or (cut := self.result.models[model].threshold) is None:
            return np.full(len(self.labels), self.labels[~self.unseen].mean() > 0.5)
        return self.scores[model] >= cut

    def error(self, model: str | None) -> float:
        """In percent of the unseen rows."""
        return 100 * float(np.mean((self.passes(model) != self.labels)[self.unseen]))


def unseen_half(name: str, seed: int) -> Bools:
    questions = _questions(name)
    return (np.random.default_rng([seed, 11]).permutation(questions.max() + 1) % 2 == 0)[questions]


def with_judge(pool: Pool, verdicts: Floats) -> Pool:
    models = (*pool.models, PoolModel(JUDGE, expense=3.0))
    return replace(pool, models=models, scores=np.column_stack([pool.scores, verdicts]))


def replay(pool: Pool, unseen: Bools, budget: int, seed: int) -> Replay:
    """A pool that has a judge gets a cascade to it."""
    truth = Truth(pool.take(np.flatnonzero(~unseen)), Objective())
    fitted = fit_models(truth.hidden(), truth.objective, JUDGE)
    for size in np.diff(budget * np.arange(_BATCHES + 1) // _BATCHES).tolist():
        batch = draw(fitted.pool, truth.objective, size, seed)
        fitted = fit_models(truth.answer(fitted.pool, batch), truth.objective, JUDGE)
    scores = {model.name: column for model, column in zip(pool.models, pool.scores.T, strict=True)}
    if fitted.blend:
        scores[BLEND] = fitted.blend.scores(pool.blend_inputs)
    if fitted.cascade:
        scores[CASCADE] = fitted.cascade.cascade.scores(scores[BLEND], scores[JUDGE])
    result = calibrate(fitted.pool, truth.objective)
    return Replay(result, fitted, pool.labels == 1, scores, unseen)


@cache
def _questions(name: str) -> np.ndarray:
    return question_ids(records(name))
