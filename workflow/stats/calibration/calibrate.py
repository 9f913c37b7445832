"""From a pool's labels to a threshold, figures and a verdict for every model."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType

import numpy as np

from ..estimation.posterior import PosteriorSamples
from ..label_model.model import fit_label_model
from ..objective import Objective
from ..pool import Pool
from .assess import assess
from .compare import Choice, compare
from .result import Calibration, ModelResult


def calibrate(
    pool: Pool,
    objective: Objective,
    *,
    at: float | None = None,
    by_group: bool = False,
    pins: Mapping[str, float] = MappingProxyType({}),
) -> Calibration:
    """`at` is a threshold to audit, and `pins` are the user's own, in each model's units."""
    if not len(pool):
        return Calibration(objective, 0, 0, {}, None, "There are no rows yet.", settled=False)
    posterior = PosteriorSamples(pool, fit_label_model(pool), objective)
    assessments = {
        model.name: assess(posterior, index, at, pins.get(model.name), by_group)
        for index, model in enumerate(pool.models)
    }
    models = {name: found.result for name, found in assessments.items()}
    choice = compare(pool, assessments, objective)
    by_group = (
        by_group and not objective.guaranteed if any(m.groups for m in models.values()) else False
    )
    return Calibration(
        objective=objective,
        rows=round(float(pool.weights.sum())),
        labels=int(np.count_nonzero(pool.labels >= 0)),
        models=models,
        recommended=choice.recommended,
        recommendation=choice.recommendation,
        settled=_settled(models, choice, objective),
        by_group=by_group,
        match_rate=posterior.match_rate() if pool.counted.any() else None,
        comparisons=choice.comparisons,
        notes=tuple(_notes(pool, objective, models, by_group)),
        match_chance=posterior.label_model.chance,
    )


def _settled(models: Mapping[str, ModelResult], choice: Choice, objective: Objective) -> bool:
    """No model has a use for more labels, but for those that are clearly beaten.

    A certified cut still has one while more labels would clearly loosen it.
    """
    if objective.model is not None and objective.model in models:
        return not models[objective.model].labels_needed
    beaten = {
        c.worse for c in choice.comparisons if c.better == choice.recommended and c.distinguishable
    }
    return bool(models) and not any(models[name].labels_needed for name in models.keys() - beaten)


def _notes(
    pool: Pool, objective: Objective, models: Mapping[str, ModelResult], by_group: bool
) -> Iterator[str]:
    if uncounted := np.count_nonzero((pool.labels >= 0) & ~pool.counted):
        yield (
            f"Labels on {uncounted:,} rows only steer the next batch, since how those rows were "
            "chosen is unknown. If they are a uniform sample, import them with --random."
        )
    if objective.prevalence is not None:
        yield (
            f"Figures assume that {100 * objective.prevalence:g}% of rows are a "
            f"{objective.positive}, whatever the share in the file."
        )
    for name, result in models.items():
        if result.unscored and result.curve:
            yield f"{name} has no score for {result.unscored:,} rows, which its figures leave out."
        unfair = [
            f"{found.pass_rate:.0%} of {group}, where about {found.match_rate.value:.0%} match"
            for group, found in result.groups.items()
            if found.unfair
        ]
        if unfair and result.threshold is not None and result.verdict != "no_signal":
            splittable = not (by_group or objective.guaranteed)
            advice = " Try a cut for each group (--by-group)." if splittable else ""
            yield f"{name} passes {'; '.join(unfair[:3])}.{advice}"
