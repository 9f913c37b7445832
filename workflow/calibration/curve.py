"""What every possible cut of one model does to the whole file."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..objective import Positive
from ..pool import Floats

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
    accuracy: float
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

    def index(self, threshold: float) -> int:
        """The cut that passes the same rows as `threshold`."""
        sign = -1 if self.operator == ">=" else 1
        return int(np.searchsorted(sign * self.scores, sign * threshold, side="right"))

    def at(self, threshold: float) -> Point:
        """The figures of any threshold."""
        i = self.index(threshold)
        matches, mismatches = self.passed_matches[-1], self.passed_mismatches[-1]
        right, wrong = float(self.passed_matches[i]), float(self.passed_mismatches[i])
        counts = Confusion(right, wrong, float(matches - right), float(mismatches - wrong))
        precision, recall = self.precision_recall(slice(i, i + 1))
        p, r = float(precision[0]), float(recall[0])
        return Point(
            threshold=float(threshold),
            precision=p,
            recall=r,
            f1=float(share(2 * p * r, p + r)),
            accuracy=float(share(right + counts.failed_mismatches, matches + mismatches)),
            pass_rate=float(share(right + wrong, matches + mismatches)),
            false_pass_rate=float(share(wrong, mismatches)),
            false_fail_rate=float(share(counts.failed_matches, matches)),
            confusion=counts,
        )

    def precision_recall(self, cuts: slice = slice(None)) -> tuple[Floats, Floats]:
        """The PR curve. A cut that flags nothing as positive has precision 0."""
        matches, mismatches = self.passed_matches[-1], self.passed_mismatches[-1]
        right, wrong = self.passed_matches[cuts], self.passed_mismatches[cuts]
        if self.positive == "match":
            return share(right, right + wrong), share(right, matches)
        caught = mismatches - wrong
        return share(caught, caught + matches - right), share(caught, mismatches)


def share(part: Floats | float, whole: Floats | float) -> Floats:
    """`part / whole`, with 0/0 as 0 so that an empty cut never wins."""
    return np.asarray(np.divide(part, np.where(np.asarray(whole) > 0, whole, np.inf)))
