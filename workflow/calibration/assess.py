"""One model's threshold, figures and verdict."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..guarantee.certify import certify
from ..pool import MATCH, MISMATCH, UNDECIDED, Bools, Floats, Ints, Pool
from .audit import audit
from .band import review_band
from .basis import reach
from .counts import Counts
from .curve import Curve, Operator, Point
from .groups import group_results
from .result import Estimate, Highlight, ModelResult
from .verdict import Supply, rule, sentence
from .worlds import Metric, Outlook, Worlds, interval

_FIRST_LABELS = 25


class Assessment(NamedTuple):
    result: ModelResult
    merit: tuple[float, Floats] | None = None
    """What models are compared by: the expected value, and that in each world."""


def assess(
    worlds: Worlds, model: int, at: float | None, pin: float | None, by_group: bool
) -> Assessment:
    pool, objective = worlds.pool, worlds.objective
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

    curve = worlds.curve(model, rows)
    best = float(curve.thresholds[curve.counts.best(objective)])
    everything = float(curve.thresholds[-1])
    certificate = None
    if objective.guaranteed:
        certificate = certify(pool, objective, model, worlds.belief.chance)
        if certificate.cut is not None:
            best = curve.sign * certificate.cut
    named = [best] if pin is None else [best, pin]
    outlook = worlds.outlook(model, rows, curve, named)
    verdict, needed = rule(outlook, best, objective, supply, certificate)
    certified = certificate is not None and certificate.cut is not None
    found = best if certificate is None or certified else None
    threshold = found if pin is None else pin
    cut = everything if threshold is None else threshold

    def estimate(metric: Metric) -> Estimate:
        if threshold is None or pin is not None or certified:
            return outlook.estimate(metric, cut)
        return outlook.estimate_chosen(metric, cut, objective)

    audited = None
    if at is not None:  # On an outlook of its own, so that asking for it moves no other figure.
        audited = audit(worlds.outlook(model, rows, curve, [*named, at]), at, threshold)
    average_precision, roc_auc = _areas(outlook)
    everything_flagged = -1 if objective.positive == "match" else 0
    result = ModelResult(
        verdict=verdict,
        sentence="",
        operator=operator,
        unscored=unscored,
        threshold=threshold,
        threshold_range=None if found is None else _plausible_range(worlds, outlook, found),
        pinned=pin is not None,
        guarantee=certificate.promise if certificate and certified and pin is None else None,
        labels_needed=needed,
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
        band=review_band(outlook, best if threshold is None else threshold),
        audit=audited,
        groups=group_results(
            worlds, model, rows, cut, by_group and not certificate and pin is None
        ),
        curve=curve,
    )
    merit = outlook.figure(lambda counts: counts.merit(objective), best if pin is None else pin)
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
        return int(np.count_nonzero(np.bincount(pool.texts[rows & scored])))

    reached = pool.counted.copy()
    for batch in pool.batches:
        if len(batch.rows) and pool.counted[batch.rows].mean() >= 0.25:
            reached[slice(*reach(batch))] = True
    unreached = pool.weights[scored & ~reached].sum() / max(pool.weights[scored].sum(), 1)
    left = ~pool.counted & (pool.labels != UNDECIDED)
    return Supply(distinct(pool.counted), distinct(left), float(unreached))


def _areas(outlook: Outlook) -> tuple[Estimate, Estimate]:
    """Average precision and ROC AUC. The worlds see fewer cuts, so they give only the spread."""
    exact, coarse, future = outlook.curve.counts, outlook.expected, outlook.future
    average_precision, roc_auc = (
        interval(
            float(area(exact)),
            (area(future) + area(exact) - area(coarse)).clip(0, 1),
            outlook.confidence,
        )
        for area in (Counts.average_precision, Counts.roc_auc)
    )
    return average_precision, roc_auc


def _plausible_range(worlds: Worlds, outlook: Outlook, threshold: float) -> tuple[float, float]:
    winners = outlook.cuts[outlook.future.best(worlds.objective)]
    cuts = interval(threshold, outlook.curve.thresholds[winners], outlook.confidence)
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
