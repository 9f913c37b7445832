"""The studies that the next batch serves: those that are running, and any that it must register."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...objective import Objective
from ...pool import Pool
from ..proof import alpha_budget
from ..proof.preregistration import (
    Design,
    Registered,
    Study,
    fixed_sample_share,
    next_turn,
    preregister,
    registered,
    renewal,
    studies,
    study,
)
from ..proof.tested_scores import BLEND
from .freezing import freeze_blend
from .pilot import blend_is_candidate

_WORTH_A_NEW_START = 4
"""A new test starts from no labels, so it must offer this many times the running one's alpha."""


class Opened(NamedTuple):
    studies: list[Study]
    plan: dict[str, Any]
    """What the batch must store for the new studies among them to exist."""


def candidates(pool: Pool, objective: Objective) -> list[int]:
    """The models to test. One that has scored only a part of the file is the last resort."""
    blend = blend_is_candidate(pool, objective)
    models = [
        model
        for model in pool.served(objective.model)
        if not pool.models[model].fitted or (blend and pool.models[model].name == BLEND)
    ] or [model for model in pool.served(None) if not pool.models[model].fitted]
    return [model for model in models if pool.population(model).whole] or models


def open_studies(
    pool: Pool,
    objective: Objective,
    models: list[int],
    design: Callable[[list[int]], Design],
    *,
    freeze: bool,
) -> Opened:
    """A study of this very target for each model.

    `design` is asked about the models that need a new test. If the blend is among them, `freeze`
    fixes its weights, which a mere forecast has no need of.
    """
    found = (it for model in models for it in studies(pool, objective, model))
    exact = sorted((it for it in found if it.stream.objective == objective), key=lambda s: s.share)
    running = {it.stream.model: it for it in exact}
    turn = next_turn(pool)
    fresh = alpha_budget.preregistration_share(turn, fixed_sample_share(pool)) / len(models)
    fresh *= alpha_budget.target_share(objective.value, objective.value)
    if all(_WORTH_A_NEW_START * it.share < fresh for it in running.values()):
        running = {}
    if len(running) == len(models):
        return Opened(list(running.values()), {})
    if turn < len(registered(pool)):  # The new one replaces the last, so it must serve all.
        running = {}
    lacking = [model for model in models if model not in running]
    plan: dict[str, Any] = {}
    new = renewal(pool, objective)
    if not (new and any(pool.models[model].name in new.models for model in lacking)):
        chosen = design(lacking)
        if freeze and any(pool.models[model].fitted for model in lacking):
            pool, plan = freeze_blend(pool, objective)
        new = preregister(pool, objective, chosen)
    begun = [
        study(pool, objective, model, Registered(new, len(pool)))
        for model in lacking
        if pool.models[model].name in new.models
    ]
    return Opened([*running.values(), *begun], plan | new.to_plan())
