"""The few points of a curve that a result lists."""

import numpy as np

from ..curve import Curve, Point
from ..objective import Objective
from .result import Highlight

_HIGHLIGHTS = 3
_APART = 0.03
"""Two highlights differ by at least this much in precision or in recall."""


def highlights(curve: Curve, objective: Objective) -> tuple[Highlight, ...]:
    """The best cuts that are real alternatives: by macro-F1 under that objective, else by F1."""
    counts = curve.counts
    f1 = counts.f()
    merit = np.where(f1 > 0, counts.macro_f1() if objective.kind == "macro-f1" else f1, 0).round(12)
    precision, recall = curve.precision_recall()
    found: list[Highlight] = []
    while len(found) < _HIGHLIGHTS and merit.any():
        cut = int(merit.argmax())
        p = curve.at(curve.thresholds[cut])
        found.append(Highlight(p.threshold, p.precision, p.recall, p.f1, p.macro_f1))
        merit[np.maximum(abs(precision - p.precision), abs(recall - p.recall)) < _APART] = 0
    return tuple(found)


def table(curve: Curve, threshold: float | None) -> tuple[Point, ...]:
    """Every cut if they are few, otherwise cuts at even steps through the rows."""
    cuts = np.arange(1, len(curve.thresholds))
    if len(cuts) > 12:
        shares = [0.02, 0.05, *np.arange(1, 10) / 10, 0.95]
        cuts = np.searchsorted(curve.counts.pass_rate(), shares)
    thresholds = {int(cut): float(curve.thresholds[cut]) for cut in cuts}
    if threshold is not None:
        thresholds[curve.index(threshold)] = threshold
    return tuple(curve.at(thresholds[cut]) for cut in sorted(thresholds))
