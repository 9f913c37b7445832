"""Whether a model's cut is settled and good enough, and how many more labels it needs."""

import math
from typing import NamedTuple

import numpy as np

from ..estimation.estimate import Estimate
from ..estimation.posterior import CurveSamples
from ..objective import Objective
from ..pool import Floats
from ..risk_control.planning.outlook import Outlook
from .result import Verdict

NO_SIGNAL_AUC = 0.65
_SOME_SIGNAL_AUC = 0.6
WEAK_KAPPA = 0.4
"""Where "fair" agreement ends and "moderate" begins (Landis and Koch 1977)."""
_LOWEST_READY_KAPPA = 0.38
"""A cut is not `ready` while its interval for kappa reaches below this."""
TOLERANCE = 0.02
"""The regret, or loss of F against the best cut, that is worth more labels."""
_REGRET_CHANCE = 0.08
"""A cut is settled once the posterior chance of a greater regret is below this."""
_MIN_LABELS, _MIN_OF_EACH_CLASS = 30, 5
_MIN_LABELS_TO_GIVE_UP_FITTING = 100
"""A fitted model improves with labels, so it is not called weak on fewer."""


class Evidence(NamedTuple):
    """The labels behind one model's figures. Rows with the same texts count once."""

    given: int
    rarer_class: int
    """How many of those labels the rarer class has."""
    left: int
    """Rows that may still get a label."""
    unreached: float
    """The share of rows that no answered batch could have drawn."""
    sampled: bool
    """Whether the file has more rows than the sample that labels are drawn from."""

    @property
    def complete(self) -> bool:
        """Whether every row of the file has been asked about."""
        return not self.left and not self.sampled

    @property
    def stale(self) -> bool:
        return bool(self.left) and self.unreached > 0.1


class Ruling(NamedTuple):
    verdict: Verdict
    labels_needed: int | None = None


def rule_on_target(
    samples: CurveSamples, outlook: Outlook, evidence: Evidence, trivial: bool
) -> Ruling:
    """The verdict under a guaranteed objective. `trivial` describes the threshold given."""
    if outlook.certificate:
        if not trivial:
            return Ruling("ready", outlook.labels_needed)
        return Ruling("needs_labels" if outlook.labels_needed else "weak", outlook.labels_needed)
    if outlook.unreachable:
        return Ruling("unreachable")
    if _no_signal(samples, evidence):
        return Ruling("no_signal")
    return Ruling("needs_labels", outlook.labels_needed)


def rule(
    samples: CurveSamples,
    objective: Objective,
    evidence: Evidence,
    *,
    best: float,
    threshold: float,
    kappa: Estimate,
    fitted: bool,
) -> Ruling:
    """The verdict on `threshold`, which is `best` unless it is pinned, and has this `kappa`."""
    if _no_signal(samples, evidence):
        return Ruling("no_signal")
    weak = _is_weak(samples, threshold, objective, kappa)
    growth = 0.0
    if not evidence.complete:
        growth = _growth_to_settle(samples, best, objective, evidence)
        if objective.kind != "cost" and not weak:
            # An interval's width falls as the root of the labels.
            room = kappa.value - _LOWEST_READY_KAPPA
            growth = max(growth, ((kappa.value - kappa.low) / room) ** 2)
        elif objective.kind != "cost" and kappa.high < WEAK_KAPPA and threshold == best:
            growth = 0.0  # A better placed cut would still be weak.
    needed = max(evidence.given * (min(growth, 10) - 1), _MIN_LABELS - evidence.given)
    if evidence.rarer_class < _MIN_OF_EACH_CLASS:
        needed = max(needed, evidence.given * min(_MIN_OF_EACH_CLASS / evidence.rarer_class - 1, 1))
    if weak and fitted and evidence.left:
        needed = max(needed, _MIN_LABELS_TO_GIVE_UP_FITTING - evidence.given)
    if evidence.stale:
        needed = max(needed, _MIN_LABELS)
    if needed <= 0:
        return Ruling("weak" if weak else "ready")
    return Ruling("needs_labels", min(10 * math.ceil(needed / 10), evidence.left) or None)


def _no_signal(samples: CurveSamples, evidence: Evidence) -> bool:
    highest = np.quantile(samples.future.roc_auc(), samples.confidence)
    return bool(highest < NO_SIGNAL_AUC) and not evidence.stale


def _is_weak(samples: CurveSamples, cut: float, objective: Objective, kappa: Estimate) -> bool:
    """A low kappa, or for a cost no credible saving over passing or failing every row."""
    if objective.kind != "cost":
        return kappa.value < WEAK_KAPPA
    costs = samples.future.cost(objective.value)
    savings = costs[:, [0, -1]] - costs[:, [samples.column(cut)]]
    return bool(np.quantile(savings, 1 - objective.confidence, axis=0).min() <= 0)


def _growth_to_settle(
    samples: CurveSamples, best: float, objective: Objective, evidence: Evidence
) -> float:
    """The factor by which the labels must grow to place the cut, and to show a signal."""
    # Once a sample is used up, what remains unknown is how the rest of the file differs from it.
    merit = (samples.present if evidence.left else samples.future).merit(objective)
    regret: Floats = merit.max(axis=1) - merit[:, samples.column(best)]
    regret = regret / samples.expected.merit_unit(objective)
    growth = float(np.quantile(regret, 1 - _REGRET_CHANCE)) / TOLERANCE  # It falls as 1/labels.
    low, middle = np.quantile(samples.future.roc_auc(), [1 - objective.confidence, 0.5])
    if low < _SOME_SIGNAL_AUC:
        room = max(middle - _SOME_SIGNAL_AUC, NO_SIGNAL_AUC - middle)
        growth = max(growth, 1.1, ((middle - low) / room) ** 2)
    return growth
