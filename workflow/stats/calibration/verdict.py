"""Whether a model's cut is settled, and the sentence that says so."""

import math
from typing import NamedTuple

import numpy as np

from ..estimation.posterior import CurveSamples
from ..objective import Objective
from ..pool import Floats
from ..risk_control.certify import Certificate
from .result import Estimate, ModelResult, Verdict

NO_SIGNAL_AUC = 0.65
WEAK_KAPPA = 0.4
_SOME_SIGNAL_AUC = 0.6
_TOLERANCE = 0.02
"""The loss of F against the best cut that is worth more labels."""
_RISK = 0.08
"""A cut is ready once the chance of a greater loss is below this."""
_MIN_LABELS = 30


class Supply(NamedTuple):
    """The labels behind one model's figures."""

    given: int
    left: int
    """Distinct texts that may still get a label."""
    unreached: float
    """The share of rows that no answered batch could have drawn."""


class Ruling(NamedTuple):
    verdict: Verdict
    labels_needed: int | None = None


def rule(
    curve_samples: CurveSamples,
    best: float,
    pin: float | None,
    objective: Objective,
    supply: Supply,
    certificate: Certificate | None,
) -> Ruling:
    auc = curve_samples.future.roc_auc()
    cut = best if pin is None else pin
    settled = Ruling("weak" if _is_weak(curve_samples, cut, objective) else "ready")
    if certificate and certificate.cut is not None:
        if curve_samples.curve.is_trivial(cut):
            return Ruling("weak")
        return Ruling("ready", certificate.labels_needed if certificate.improvable else None)
    stale = supply.left and supply.unreached > 0.1
    if np.quantile(auc, objective.confidence) < NO_SIGNAL_AUC and not stale:
        return Ruling("unreachable" if certificate and certificate.unreachable else "no_signal")
    if certificate:
        if certificate.unreachable:
            return Ruling("unreachable")
        return Ruling("needs_labels", certificate.labels_needed)
    if not supply.left:
        return settled

    # Regret falls about as 1/labels, and the width of an interval as the root of that.
    growth = float(np.quantile(_regret(curve_samples, best, objective), 1 - _RISK)) / _TOLERANCE
    low, middle = np.quantile(auc, [1 - objective.confidence, 0.5])
    if low < _SOME_SIGNAL_AUC:
        room = max(middle - _SOME_SIGNAL_AUC, NO_SIGNAL_AUC - middle)
        growth = max(growth, 1.1, ((middle - low) / room) ** 2)
    needed = max(supply.given * (min(growth, 10) - 1), _MIN_LABELS - supply.given)
    if stale:
        needed = max(needed, _MIN_LABELS)
    if needed <= 0:
        return settled
    return Ruling("needs_labels", min(10 * math.ceil(needed / 10), supply.left))


def _is_weak(curve_samples: CurveSamples, cut: float, objective: Objective) -> bool:
    if objective.kind != "cost":
        return curve_samples.curve.at(cut).kappa < WEAK_KAPPA
    costs = curve_samples.future.cost(objective.value)
    savings = costs[:, [0, -1]] - costs[:, [curve_samples.column(cut)]]
    return bool(np.quantile(savings, 1 - objective.confidence, axis=0).min() <= 0)


def _regret(curve_samples: CurveSamples, best: float, objective: Objective) -> Floats:
    """What the cut loses against each world's best one, in units comparable to F."""
    merit = curve_samples.present.merit(objective)
    regret: Floats = merit.max(axis=1) - merit[:, curve_samples.column(best)]
    return regret / curve_samples.expected.merit_unit(objective)


def sentence(result: ModelResult, objective: Objective, left: int) -> str:
    """One sentence on a result that has figures."""
    assert result.point and result.false_pass_rate and result.f1 and result.roc_auc
    leak = f"{result.false_pass_rate.value:.0%} of mismatches pass (the false pass rate)"
    more = f"about {result.labels_needed} more labels"
    if result.labels_needed == 1:
        more = "one more label"
    if result.threshold is None:
        goal = f"{objective.kind} {objective.value:g}"
        if result.verdict == "unreachable":
            return f"No cut of this model reaches {goal}, and without one, {leak}."
        if result.verdict == "no_signal":
            return f"{_hopeless(result.roc_auc)}: no cut is certified, and without one, {leak}."
        step = f"ask for {more}" if result.labels_needed else "import more rows or lower the target"
        return f"No cut is certified for {goal} yet, so {step}; without one, {leak}."

    cut = f"{result.operator} {result.threshold:.10g}"
    if result.point.pass_rate in (0, 1):
        cut += f", which {'passes' if result.point.pass_rate else 'fails'} every row,"
    f1 = f"F1 {result.f1.value:.2f} ({result.f1.low:.2f} to {result.f1.high:.2f})"
    figures = f"{cut} gives {f1}, and {leak}"
    if result.verdict == "no_signal":
        return f"{_hopeless(result.roc_auc)}: {figures}."
    if result.verdict == "weak":
        return f"Weak: {figures}, so try another model."
    if result.pinned:
        return f"Pinned by you, with no guarantee: {figures}."
    if result.verdict == "needs_labels":
        return f"Not settled, so ask for {more}: for now {figures}."
    if objective.guaranteed:
        looser = f"; {more} would likely loosen it" if result.labels_needed else ""
        return (
            f"Certified for {objective.kind} {objective.value:g} at "
            f"{objective.confidence:.0%} confidence: {figures}{looser}."
        )
    reason = "more labels would change little" if left else "no row is left to label"
    return f"Ready, as {reason}: {figures}."


def _hopeless(roc_auc: Estimate) -> str:
    return (
        f"This score ranks matches hardly better than chance (ROC AUC {roc_auc.value:.2f}), "
        "so try another"
    )
