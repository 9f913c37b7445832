"""What every possible cut of one model does to the whole file."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .metrics import Counts
from .objective import Objective, Positive
from .pool import Floats

Operator = Literal[">=", "<="]


@dataclass(frozen=True)
class Confusion:
    """Rows of the whole file: counts where all are labelled, otherwise expected counts."""

    passed_matches: float
    passed_mismatches: float
    failed_matches: float
    failed_mismatches: float


@dataclass(frozen=True)
class Point:
    """One cut's figures. Precision, recall and F1 are those of the positive class."""

    threshold: float
    precision: float
    recall: float
    f1: float
    macro_f1: float
    accuracy: float
    kappa: float
    pass_rate: float
    false_pass_rate: float
    """The share of mismatches that pass."""
    false_fail_rate: float
    """The share of matches that fail."""
    confusion: Confusion


@dataclass(frozen=True, eq=False)
class Curve:
    """Cuts from passing nothing (index 0) to passing everything (the last index).

    Cut `i` passes the rows at the first `i` of the distinct `scores`, so no cut splits a tie.
    """

    operator: Operator
    positive: Positive
    scores: Floats
    """(k,). Distinct scores in the model's own units, closest first."""
    thresholds: Floats
    """(k + 1,). In the model's own units, each between two neighbouring scores."""
    passed_matches: Floats
    """(k + 1,). Cumulative."""
    passed_mismatches: Floats
    """(k + 1,). Cumulative."""

    @property
    def counts(self) -> Counts:
        return Counts(self.passed_matches, self.passed_mismatches, self.positive)

    @property
    def sign(self) -> int:
        """Turns the model's own units into the pool's, where higher is closer, and back."""
        return 1 if self.operator == ">=" else -1

    def index(self, threshold: float) -> int:
        """The cut that passes the same rows as `threshold`."""
        sign = self.sign
        return bisect_right(self.scores, -sign * threshold, key=lambda score: -sign * score)

    def is_trivial(self, threshold: float) -> bool:
        """Whether a threshold passes every row or fails every row."""
        return self.index(threshold) in (0, len(self.scores))

    def at(self, threshold: float) -> Point:
        """The figures of any threshold."""
        counts = self.counts.at(self.index(threshold))
        right, matches = counts.matches.tolist()
        wrong, mismatches = counts.mismatches.tolist()
        return Point(
            threshold=float(threshold),
            precision=float(counts.precision()[0]),
            recall=float(counts.recall()[0]),
            f1=float(counts.f()[0]),
            macro_f1=float(counts.macro_f1()[0]),
            accuracy=float(counts.accuracy()[0]),
            kappa=float(counts.kappa()[0]),
            pass_rate=float(counts.pass_rate()[0]),
            false_pass_rate=float(counts.false_pass_rate()[0]),
            false_fail_rate=float(counts.false_fail_rate()[0]),
            confusion=Confusion(right, wrong, matches - right, mismatches - wrong),
        )

    def precision_recall(self, cuts: slice = slice(None)) -> tuple[Floats, Floats]:
        """The PR curve. A cut that flags nothing as positive has precision 0."""
        return self.counts.precision()[cuts], self.counts.recall()[cuts]


def trace(
    scores: Floats, matching: Floats, weights: Floats, objective: Objective, distance: bool = False
) -> Curve:
    """The curve of rows with these scores (higher is closer) and chances of being a match.

    Each row enters as a match and as a mismatch, in proportion to its chance of being either.
    """
    from sklearn.metrics import confusion_matrix_at_thresholds

    yes, no = matching > 0, matching < 1
    _, mismatches, _, matches, distinct = confusion_matrix_at_thresholds(
        np.repeat(np.array([1, 0], dtype=np.int8), [yes.sum(), no.sum()]),
        np.concatenate([scores[yes], scores[no]]),
        pos_label=1,
        sample_weight=np.concatenate([(weights * matching)[yes], (weights * (1 - matching))[no]]),
    )
    counts = Counts(np.append(0.0, matches), np.append(0.0, mismatches), objective.positive)
    counts = counts.at_prevalence(objective.prevalence)
    sign = -1 if distance else 1
    return Curve(
        "<=" if distance else ">=",
        objective.positive,
        sign * distinct,
        sign * place_cuts(distinct) + 0.0,  # adding 0 turns -0.0 into 0.0
        counts.matches,
        counts.mismatches,
    )


def place_cuts(distinct: Floats) -> Floats:
    """The k + 1 thresholds around k distinct, descending scores: cut `i` passes the first `i`.

    Each is a short decimal near the middle of its gap, so that a score that moves a little
    seldom changes sides.
    """
    margin = max(0.02 * (distinct[0] - distinct[-1]), 0.002 * np.abs(distinct).max()) or 0.02
    edges = np.concatenate([[distinct[0] + margin], distinct, [distinct[-1] - margin]])
    upper, lower = edges[:-1], edges[1:]
    scale = 10.0 ** np.clip(np.ceil(-np.log10((upper - lower) / 2 + 1e-300)), 0, 22)
    cuts = np.round((upper + lower) / 2 * scale) / scale
    return np.where((lower < cuts) & (cuts <= upper), cuts, upper)
