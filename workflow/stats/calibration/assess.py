"""One model's threshold, figures and verdict."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..curve import Curve, Operator, Point
from ..estimation.posterior import CurveSamples, Metric, PosteriorSamples, interval
from ..label_model.design_matrix import reach
from ..metrics import Counts
from ..pool import MATCH, MISMATCH, UNDECIDED, Bools, Floats, Ints, Pool
from ..risk_control.certify import certify
from .audit import audit
from .band import review_band
from .groups import group_results
from .result import Estimate, Highlight, ModelResult
from .verdict import Supply, rule, sentence

_FIRST_LABELS = 25


class Assessment(NamedTuple):
    result: ModelResult
    merit: tuple[float, Floats] | None = None
    """What models are compared by: the expected value, and that in each world."""


def assess(
    posterior: PosteriorSamples, model: int, at: float | None, pin: float | None, by_group: bool
) -> Assessment:
    pool, objective = posterior.pool, posterior.objective
    scored = ~np.isnan(pool.scores[:, model])
    rows = np.flatnonzero(scored & (pool.weights > 0))
    operator: Operator = "<=" if pool.models[model].distance else ">="
    unscored = round(float(pool.weights[~scored].sum()))
    supply = _supply(pool, scored)
    if lack := _lack(pool, rows):
        needed = min(_FIRST_LABELS, supply.left) or None
        return Assessment(
            ModelResult(
                "needs_labels", lack, operator, unscored, pin, None, pin is not None, None, needed
            )
        )

    curve = posterior.curve(model, rows)
    best = float(curve.thresholds[curve.counts.best(objective)])
    everything = float(curve.thresholds[-1])
    certificate = None
    if objective.guaranteed:
        certificate = certify(pool, objective.tested, model, posterior.label_model.chance)
        if certificate.cut is not None:
            best = curve.sign * certificate.cut
    named = [best] if pin is None else [best, pin]
    curve_samples = posterior.curve_samples(model, rows, curve, named)
    certified = certificate is not None and certificate.cut is not None
    found = best if certificate is None or certified else None
    threshold = found if pin is None else pin
    cut = everything if threshold is None else threshold
    verdict, needed = rule(curve_samples, best, pin, objective, supply, certificate)

    def estimate(metric: Metric) -> Estimate:
        if threshold is None or pin is not None or certified:
            return curve_samples.estimate(metric, cut)
        return curve_samples.estimate_chosen(metric, cut, objective)

    audited = None
    if at is not None:  # On an outlook of its own, so that asking for it moves no other figure.
        audited = audit(posterior.curve_samples(model, rows, curve, [*named, at]), at, threshold)
    average_precision, roc_auc = _areas(curve_samples)
    everything_flagged = -1 if objective.positive == "match" else 0
    result = ModelResult(
        verdict=verdict,
        sentence="",
        operator=operator,
        unscored=unscored,
        threshold=threshold,
        threshold_range=None
        if found is None
        else _plausible_range(posterior, curve_samples, found),
        pinned=pin is not None,
        guarantee=certificate.promise if certificate and certified and pin is None else None,
        labels_needed=needed,
        trivial=threshold is not None and curve.is_trivial(threshold),
        accuracy=estimate(Counts.accuracy),
        kappa=estimate(Counts.kappa),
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
        highlights=_highlights(curve),
        table=_table(curve, threshold),
        band=review_band(curve_samples, best if threshold is None else threshold),
        audit=audited,
        groups=group_results(
            posterior, model, rows, cut, by_group and not certificate and pin is None
        ),
        curve=curve,
    )
    merit = curve_samples.figure(
        lambda counts: counts.merit(objective), best if pin is None else pin
    )
    return Assessment(replace(result, sentence=sentence(result, objective, supply.left)), merit)


def _lack(pool: Pool, rows: Ints) -> str | None:
    """Why these rows can have no figures yet, if so."""
    seen = pool.labels[rows[pool.counted[rows]]]
    unknown = "the false pass rate is unknown"
    if not len(rows):
        return f"No row has a score from this model, so {unknown}: score the rows first."
    if not len(seen):
        return f"No label counts yet, so {unknown}: label a first batch."
    for label, given, wanted in ((MATCH, "match", "mismatches"), (MISMATCH, "mismatch", "matches")):
        if (seen == label).all():
            return (
                f"Every label so far is a {given}, so there is no threshold and {unknown}: "
                f"label more rows until some {wanted} turn up."
            )
    return None


def _supply(pool: Pool, scored: Bools) -> Supply:
    def distinct(rows: Bools) -> int:
        return int(np.count_nonzero(np.bincount(pool.text_ids[rows & scored])))

    reached = pool.counted.copy()
    for batch in pool.batches:
        if len(batch.rows) and pool.counted[batch.rows].mean() >= 0.25:
            reached[slice(*reach(batch))] = True
    unreached = pool.weights[scored & ~reached].sum() / max(pool.weights[scored].sum(), 1)
    left = ~pool.counted & (pool.labels != UNDECIDED)
    return Supply(distinct(pool.counted), distinct(left), float(unreached))


def _areas(curve_samples: CurveSamples) -> tuple[Estimate, Estimate]:
    """Average precision and ROC AUC. The worlds see fewer cuts, so they give only the spread."""
    exact, coarse, future = curve_samples.curve.counts, curve_samples.expected, curve_samples.future
    average_precision, roc_auc = (
        interval(
            float(area(exact)),
            (area(future) + area(exact) - area(coarse)).clip(0, 1),
            curve_samples.confidence,
        )
        for area in (Counts.average_precision, Counts.roc_auc)
    )
    return average_precision, roc_auc


def _plausible_range(
    posterior: PosteriorSamples, curve_samples: CurveSamples, threshold: float
) -> tuple[float, float]:
    winners = curve_samples.cuts[curve_samples.future.best(posterior.objective)]
    cuts = interval(threshold, curve_samples.curve.thresholds[winners], curve_samples.confidence)
    return cuts.low, cuts.high


def _highlights(curve: Curve) -> tuple[Highlight, ...]:
    f1 = curve.counts.f().round(12)
    top = np.flatnonzero(f1 >= np.partition(f1, -min(3, len(f1)))[-3:].min())
    top = top[np.argsort(-f1[top], kind="stable")[:3]]
    points = (curve.at(curve.thresholds[cut]) for cut in top if f1[cut] > 0)
    return tuple(Highlight(p.threshold, p.precision, p.recall, p.f1) for p in points)


def _table(curve: Curve, threshold: float | None) -> tuple[Point, ...]:
    """Every cut if they are few, otherwise cuts at even steps through the rows."""
    cuts = np.arange(1, len(curve.thresholds))
    if len(cuts) > 12:
        shares = [0.02, 0.05, *np.arange(1, 10) / 10, 0.95]
        cuts = np.searchsorted(curve.counts.pass_rate(), shares)
    thresholds = {int(cut): float(curve.thresholds[cut]) for cut in cuts}
    if threshold is not None:
        thresholds[curve.index(threshold)] = threshold
    return tuple(curve.at(thresholds[cut]) for cut in sorted(thresholds))
