"""The blend and the cascade as further models of a pool."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..holdout import fitting_rows
from ..objective import Objective
from ..pool import UNLABELLED, Floats, Pool, PoolModel
from . import BLEND, CASCADE
from .cascade import FittedCascade, fit_cascade
from .fitting import FittedBlend, fit_blend
from .model import Blend


class Fitted(NamedTuple):
    pool: Pool
    blend: Blend | None = None
    cascade: FittedCascade | None = None


def fit_models(pool: Pool, objective: Objective, costly: str | None = None) -> Fitted:
    """Fit the blend, and a cascade to the model named `costly`. They replace any earlier ones.

    A model that the user has given one of their names keeps it, and that one is not fitted.
    """
    own = [place for place, model in enumerate(pool.models) if not model.fitted]
    pool = replace(pool, models=tuple(pool.models[i] for i in own), scores=pool.scores[:, own])
    names = [model.name for model in pool.models]
    if BLEND in names or np.isnan(pool.scores).all() or not (found := _blend(pool, objective)):
        return Fitted(pool)
    expense = max((m.expense for m in pool.models if m.name in found.blend.terms), default=0.0)
    blended = _with(pool, PoolModel(BLEND, expense=expense, fitted=True), found.scores)
    if costly not in names or CASCADE in names:
        return Fitted(blended, found.blend)

    place = names.index(costly)
    model, scores = pool.models[place], pool.scores[:, place]
    if not (cascade := fit_cascade(pool, objective, found.scores, place)):
        return Fitted(blended, found.blend)
    column = cascade.cascade.scores(found.scores, -scores if model.distance else scores)
    # Where the costly model has scored a sample, only those rows represent the file.
    column[np.isnan(scores)] = np.nan
    # It is cheaper than its costly model by the calls that it saves, and dearer by the blend.
    expense = max(expense, model.expense + 0.1 - 0.5 * (1 - cascade.chosen.share_sent))
    return Fitted(
        _with(blended, PoolModel(CASCADE, expense=expense, fitted=True), column),
        found.blend,
        cascade,
    )


def with_fitted_models(pool: Pool, objective: Objective) -> Pool:
    """`pool` with its blend fitted anew."""
    return fit_models(pool, objective).pool


def _blend(pool: Pool, objective: Objective) -> FittedBlend | None:
    """Under a guaranteed target, the labels that test the blend must not have shaped it."""
    if not objective.guaranteed:
        return fit_blend(pool, distil=True)
    for batch in reversed(pool.batches):
        if BLEND in batch.plan:
            frozen = Blend.from_dict(batch.plan[BLEND])
            if frozen.terms.keys() <= pool.blend_inputs.keys():
                scores = frozen.scores(pool.blend_inputs)
                left_out = batch.plan["left_out_scores"]  # The rows that it was fitted on.
                scores[np.searchsorted(pool.numbers, left_out["rows"])] = left_out["scores"]
                return FittedBlend(frozen, scores)
            break
    return fit_blend(replace(pool, labels=np.where(fitting_rows(pool), pool.labels, UNLABELLED)))


def _with(pool: Pool, model: PoolModel, scores: Floats) -> Pool:
    scores = np.column_stack([pool.scores, scores])
    return replace(pool, models=(*pool.models, model), scores=scores)
