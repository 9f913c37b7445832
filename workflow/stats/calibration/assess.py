"""One model's threshold, figures and verdict."""

from typing import NamedTuple

import numpy as np

from ..curve import Operator
from ..estimation.estimate import Estimate, interval
from ..estimation.posterior import CurveSamples, Metric, PosteriorSamples
from ..label_model.design_matrix import reach
from ..metrics import Counts
from ..objective import Objective
from ..pool import MATCH, MISMATCH, UNDECIDED, Bools, Floats, Pool, Population
from ..risk_control.planning.outlook import Outlook
from . import points
from .audit import audit
from .band import review_band
from .groups import group_results
from .result import ModelResult
from .scales import Scale
from .sentences import explained
from .verdict import Evidence, rule, rule_on_target

_FIRST_LABELS = 25
_SELECTED = 0.1
"""A model has no figures if this share of its scores exists only because the rows were drawn."""


class Merit(NamedTuple):
    """What models are compared by: the objective's measure at a model's own cut."""

    value: float
    samples: Floats
    """Its value in each posterior sample. All models share those, so differences are paired."""


class Assessment(NamedTuple):
    result: ModelResult
    population: Population
    outlook: Outlook | None = None
    cut: float | None = None
    """Where the model is compared with others: its threshold, or else its best cut."""
    merit: Merit | None = None


def assess(
    posterior: PosteriorSamples,
    model: int,
    *,
    scale: Scale,
    outlook: Outlook | None,
    at: float | None,
    pin: float | None,
    by_group: bool,
) -> Assessment:
    """`outlook` is given under a guaranteed objective, and `at` is a threshold to audit."""
    pool, objective = posterior.pool, posterior.objective
    population = pool.population(model)
    rows = population.rows
    scored = ~np.isnan(pool.scores[:, model])
    operator: Operator = "<=" if pool.models[model].distance else ">="
    unscored = round(float(pool.weights.sum() - population.weights.sum()))
    evidence = _evidence(pool, scored)
    advice = _lacking_scores(pool, population, scored)
    if lack := advice or _lacking_labels(pool, population):
        result = ModelResult(
            verdict="needs_labels",
            sentence=lack,
            operator=operator,
            unscored=unscored,
            threshold=pin,
            pinned=pin is not None,
            labels_needed=None if advice else min(_FIRST_LABELS, evidence.left) or None,
            advice=advice,
        )
        return Assessment(result, population, outlook)

    curve = posterior.curve(model, rows)
    certificate = outlook.certificate if outlook else None
    best = float(curve.thresholds[curve.counts.best(objective)])
    if certificate:
        best = curve.sign * certificate.cut
    named = [best] if pin is None else [best, pin]
    samples = posterior.curve_samples(model, rows, curve, named)
    if outlook:
        outlook = outlook.tempered(samples.present, objective, pool)
    found = best if certificate or not outlook else None
    threshold = found if pin is None else pin
    everything = float(curve.thresholds[-1])
    cut = everything if threshold is None else threshold
    trivial = threshold is not None and curve.is_trivial(threshold)

    def estimate(metric: Metric) -> Estimate:
        if outlook or pin is not None:
            return samples.estimate(metric, cut)
        return samples.estimate_chosen(metric, cut, objective)

    kappa = estimate(Counts.kappa)
    if outlook:
        verdict, needed = rule_on_target(samples, outlook, evidence, trivial)
    else:
        fitted = pool.models[model].fitted
        verdict, needed = rule(
            samples, objective, evidence, best=best, threshold=cut, kappa=kappa, fitted=fitted
        )
    audited = None
    if at is not None:  # On samples of its own, so that asking for it moves no other figure.
        with_at = posterior.curve_samples(model, rows, curve, [*named, at])
        audited = audit(with_at, at, threshold, objective)
    average_precision, roc_auc = _areas(samples)
    everything_flagged = -1 if objective.positive == "match" else 0
    result = ModelResult(
        verdict=verdict,
        sentence="",
        operator=operator,
        unscored=unscored,
        threshold=threshold,
        threshold_range=None if found is None else _plausible_range(samples, found, objective),
        pinned=pin is not None,
        guarantee=certificate.promise if certificate and pin is None else None,
        labels_needed=needed,
        trivial=trivial,
        meaning=None if threshold is None or trivial else scale.describe(threshold),
        accuracy=estimate(Counts.accuracy),
        kappa=kappa,
        macro_f1=estimate(Counts.macro_f1),
        precision=estimate(Counts.precision),
        recall=estimate(Counts.recall),
        f1=estimate(Counts.f),
        false_pass_rate=estimate(Counts.false_pass_rate),
        false_fail_rate=estimate(Counts.false_fail_rate),
        average_precision=average_precision,
        chance_precision=curve.at(curve.thresholds[everything_flagged]).precision,
        roc_auc=roc_auc,
        point=curve.at(cut),
        pass_everything=curve.at(everything),
        fail_everything=curve.at(curve.thresholds[0]),
        highlights=points.highlights(curve, objective),
        table=points.table(curve, threshold),
        band=review_band(samples, named[-1]),
        audit=audited,
        groups=group_results(posterior, model, rows, cut, by_group and not outlook and pin is None),
        curve=curve,
    )
    result = explained(result, pool.models[model], objective, evidence, outlook)
    merit = merit_at(samples, named[-1], objective)
    return Assessment(result, population, outlook, named[-1], merit)


def merit_at(samples: CurveSamples, cut: float, objective: Objective) -> Merit:
    return Merit(*samples.figure(lambda counts: counts.merit(objective), cut))


def _lacking_scores(pool: Pool, population: Population, scored: Bools) -> str | None:
    """Why the scored rows say nothing of the file, if so."""
    unknown = "so the false pass rate is unknown"
    if not len(population.rows):
        return f"No row has a score from this model, {unknown}: score the rows first."
    drawn = np.zeros(len(pool), dtype=bool)
    for batch in pool.batches:
        drawn[batch.rows] |= batch.kind == "drawn"
    if population.whole or not drawn.any() or drawn.all():
        return None
    surplus = scored[drawn].sum() - scored[~drawn].mean() * drawn.sum()
    if surplus <= _SELECTED * scored.sum():
        return None
    return (
        "This model has scored little but the rows drawn for labelling, which are not typical of "
        f"the file, {unknown}: score the other rows too."
    )


def _lacking_labels(pool: Pool, population: Population) -> str | None:
    """Why the labels allow no figures yet, if so."""
    seen = pool.labels[population.rows[pool.counted[population.rows]]]
    unknown = "the false pass rate is unknown"
    if not len(seen):
        return f"No label counts yet, so {unknown}: label a first batch."
    for label, given, wanted in ((MATCH, "match", "mismatches"), (MISMATCH, "mismatch", "matches")):
        if (seen == label).all():
            return (
                f"Every label so far is a {given}, so there is no threshold and {unknown}: "
                f"label more rows until some {wanted} turn up."
            )
    return None


def _evidence(pool: Pool, scored: Bools) -> Evidence:
    def distinct(rows: Bools) -> int:
        return int(np.count_nonzero(np.bincount(pool.text_ids[rows & scored])))

    reached = pool.counted.copy()
    for batch in pool.batches:
        if len(batch.rows) and pool.counted[batch.rows].mean() >= 0.25:
            reached[slice(*reach(batch))] = True
    return Evidence(
        given=distinct(pool.counted),
        rarer_class=min(distinct(pool.counted & (pool.labels == it)) for it in (MATCH, MISMATCH)),
        left=distinct(~pool.counted & (pool.labels != UNDECIDED)),
        unreached=float(pool.weights[scored & ~reached].sum() / max(pool.weights[scored].sum(), 1)),
        sampled=bool(pool.weights.max() > 1),
    )


def _areas(samples: CurveSamples) -> tuple[Estimate, Estimate]:
    """Average precision and ROC AUC. The samples have fewer cuts, and give only the spread."""
    exact, coarse, future = samples.curve.counts, samples.expected, samples.future
    average_precision, roc_auc = (
        interval(
            float(area(exact)),
            (area(future) + area(exact) - area(coarse)).clip(0, 1),
            samples.confidence,
        )
        for area in (Counts.average_precision, Counts.roc_auc)
    )
    return average_precision, roc_auc


def _plausible_range(
    samples: CurveSamples, threshold: float, objective: Objective
) -> tuple[float, float]:
    """The interval of the posterior samples' own best cuts."""
    winners = samples.cuts[samples.future.best(objective)]
    cuts = interval(threshold, samples.curve.thresholds[winners], samples.confidence)
    return cuts.low, cuts.high
