"""From a pool's labels to a threshold, figures and a verdict for every model."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from ..estimation.posterior import PosteriorSamples
from ..label_model.model import fit_label_model
from ..objective import Objective
from ..pool import Pool
from ..risk_control.planning.draw import CLEAR_GAIN
from ..risk_control.planning.outlook import Outlook, lapses, outlooks
from ..risk_control.proof.fixed_sample_test import ScoreRecord
from . import notes
from .assess import assess
from .compare import Choice, compare
from .result import Calibration, ModelResult
from .scales import Scale, meant_for
from .verdict import TOLERANCE


def calibrate(
    pool: Pool,
    objective: Objective,
    *,
    at: float | None = None,
    at_model: str | None = None,
    by_group: bool = False,
    pins: Mapping[str, float] = MappingProxyType({}),
    scales: Mapping[str, Scale] = MappingProxyType({}),
    tested: tuple[ScoreRecord, ...] = (),
) -> Calibration:
    """Thresholds, figures and verdicts. Thresholds are in each model's own units.

    `at` is a threshold to audit, for `at_model` or else the models that it can be meant for.
    `pins` are the user's own thresholds. `tested` are the scores that a labelled file or uniform
    sample has been used to test before.
    """
    if not len(pool):
        return Calibration(objective, 0, 0, {}, None, "There are no rows yet.", settled=False)
    posterior = PosteriorSamples(pool, fit_label_model(pool), objective)
    chance = posterior.label_model.chance
    targets = outlooks(pool, objective, chance, tested) if objective.guaranteed else {}
    audited = [] if at is None else [at_model] if at_model else meant_for(at, pool, scales)
    assessments = {
        model.name: assess(
            posterior,
            index,
            scale=scales.get(model.name, Scale()),
            outlook=targets.get(model.name),
            at=at if model.name in audited else None,
            pin=pins.get(model.name),
            by_group=by_group,
        )
        for index, model in enumerate(pool.models)
    }
    models = {name: found.result for name, found in assessments.items()}
    targets = {name: found.outlook for name, found in assessments.items() if found.outlook}
    choice = compare(posterior, assessments)
    by_group = by_group and not objective.guaranteed and any(m.groups for m in models.values())

    remarks = [*notes.on_labels(pool, objective), *notes.on_scores(models)]
    if objective.guaranteed:
        remarks += lapses(pool, objective, targets)
    if at is not None and not at_model:
        remarks += notes.on_audit(at, audited, models)
    if best := choice.recommended:
        splittable = not (by_group or objective.guaranteed)
        remarks += notes.on_groups(
            pool, best, models[best], by_group=by_group, splittable=splittable
        )
    return Calibration(
        objective=objective,
        rows=round(float(pool.weights.sum())),
        labels=int(np.count_nonzero(pool.labels >= 0)),
        models=models,
        recommended=choice.recommended,
        recommendation=choice.recommendation,
        settled=_settled(models, choice, objective, targets),
        by_group=by_group,
        match_rate=posterior.match_rate() if pool.counted.any() else None,
        comparisons=choice.comparisons,
        notes=tuple(dict.fromkeys(remarks)),
        order=choice.order,
        match_chance=chance,
    )


def _settled(
    models: Mapping[str, ModelResult],
    choice: Choice,
    objective: Objective,
    targets: Mapping[str, Outlook],
) -> bool:
    """Whether more labels would neither move the recommended cut nor unseat its model."""
    if objective.model is not None and objective.model in models:
        return not models[objective.model].labels_needed
    best, wanting = choice.recommended, {n for n, model in models.items() if model.labels_needed}
    if best is None or best in wanting:
        return bool(models) and not wanting
    if objective.guaranteed:
        return all(targets[name].prospect < targets[best].secured + CLEAR_GAIN for name in wanting)
    curve = models[best].curve
    assert curve
    worthwhile = TOLERANCE * curve.counts.merit_unit(objective).item()
    return not any(
        c.better == best and c.worse in wanting and c.difference.low < -worthwhile
        for c in choice.comparisons
    )
