"""Classification metrics, vectorised over cuts and over posterior samples."""

from dataclasses import dataclass, replace

import numpy as np

from .objective import Objective, Positive
from .pool import Bools, Floats, Ints

_STEPS = 48


@dataclass(frozen=True, eq=False)
class Counts:
    """Rows that pass. The last axis runs from passing nothing to passing everything."""

    matches: Floats
    mismatches: Floats
    positive: Positive

    @property
    def all_matches(self) -> Floats:
        return self.matches[..., -1:]

    @property
    def all_mismatches(self) -> Floats:
        return self.mismatches[..., -1:]

    @property
    def rows(self) -> Floats:
        return self.all_matches + self.all_mismatches

    def at(self, cut: int) -> "Counts":
        """Only that cut, followed by passing everything."""
        return Counts(self.matches[..., [cut, -1]], self.mismatches[..., [cut, -1]], self.positive)

    def even_cuts(self) -> Ints:
        """Cuts at even steps through each class, so that a rare one is resolved as finely."""
        shares = np.linspace(0, 1, _STEPS + 1)[1:-1]
        inner = [np.searchsorted(c, shares * c[-1]) for c in (self.matches, self.mismatches)]
        return np.unique(np.concatenate([[0, len(self.matches) - 1], *inner]))

    def match_rate(self) -> Floats:
        return share(self.all_matches, self.rows)

    def pass_rate(self) -> Floats:
        return share(self.matches + self.mismatches, self.rows)

    def false_pass_rate(self) -> Floats:
        return share(self.mismatches, self.all_mismatches)

    def false_fail_rate(self) -> Floats:
        return share(self.all_matches - self.matches, self.all_matches)

    def precision(self) -> Floats:
        caught, alarms, _ = self._flagged()
        return share(caught, caught + alarms)

    def recall(self) -> Floats:
        caught, _, positives = self._flagged()
        return share(caught, positives)

    def f(self, beta: float = 1.0) -> Floats:
        caught, alarms, positives = self._flagged()
        weight = 1 / (1 + beta * beta)
        return share(caught, weight * (caught + alarms) + (1 - weight) * positives)

    def macro_f1(self) -> Floats:
        """The mean of the F1 for matches and the F1 for mismatches."""
        return (replace(self, positive="match").f() + replace(self, positive="mismatch").f()) / 2

    def accuracy(self) -> Floats:
        return share(self.matches + self.all_mismatches - self.mismatches, self.rows)

    def kappa(self) -> Floats:
        """Agreement with the labels beyond chance (Cohen 1960). 0 for a cut that splits nothing."""
        passed = self.matches + self.mismatches
        agreement = self.matches * self.all_mismatches - self.mismatches * self.all_matches
        chance = passed * self.all_mismatches + (self.rows - passed) * self.all_matches
        return share(2 * agreement, chance)

    def cost(self, false_pass: float) -> Floats:
        """For each row, counting a false fail as 1."""
        return share(false_pass * self.mismatches + self.all_matches - self.matches, self.rows)

    def merit(self, objective: Objective) -> Floats:
        """What the objective maximises, subject to its target if it has one."""
        if objective.kind == "macro-f1":
            return self.macro_f1()
        if objective.kind == "false-pass":
            return 1 - self.false_fail_rate()
        if objective.kind == "f":
            return self.f(objective.value)
        if objective.kind == "cost":
            return -self.cost(objective.value)
        return self.recall() if objective.kind == "precision" else self.precision()

    def meets(self, objective: Objective) -> Bools:
        """Whether each cut meets the objective's target. All do where it has none."""
        if objective.kind == "false-pass":
            return self.false_pass_rate() <= objective.value
        if objective.guaranteed:
            return np.asarray(getattr(self, objective.kind)() >= objective.value)
        return np.ones(self.matches.shape, dtype=bool)

    def merit_unit(self, objective: Objective) -> Floats:
        """Divides a loss of merit, so that a cost compares with points of F.

        A cost is set against the cheaper of passing and failing everything.
        """
        if objective.kind != "cost":
            return np.ones_like(self.rows)
        extremes = self.cost(objective.value)[..., [0, -1]]
        return np.asarray(2 * extremes.min(axis=-1, keepdims=True) + 1e-12)

    def best(self, objective: Objective) -> Ints:
        """The best cut. Of equally good ones it takes the strictest."""
        merit = self.merit(objective)
        if objective.guaranteed:
            merit = np.where(self.meets(objective), merit, -1)
        return np.asarray(np.argmax(merit.round(12), axis=-1))

    def average_precision(self) -> Floats:
        steps, precision = np.abs(np.diff(self.recall())), self.precision()
        reached = precision[..., 1:] if self.positive == "match" else precision[..., :-1]
        return np.asarray((steps * reached).sum(axis=-1))

    def roc_auc(self) -> Floats:
        return np.asarray(np.trapezoid(1 - self.false_fail_rate(), self.false_pass_rate()))

    def at_prevalence(self, prevalence: float | None) -> "Counts":
        """The same error rates where the positive class makes up `prevalence` of the rows."""
        if prevalence is None:
            return self
        rate = prevalence if self.positive == "match" else 1 - prevalence
        return Counts(
            self.matches * share(rate * self.rows, self.all_matches),
            self.mismatches * share((1 - rate) * self.rows, self.all_mismatches),
            self.positive,
        )

    def _flagged(self) -> tuple[Floats, Floats, Floats]:
        """Positives caught, false alarms, and all positives."""
        if self.positive == "match":
            return self.matches, self.mismatches, self.all_matches
        caught = self.all_mismatches - self.mismatches
        return caught, self.all_matches - self.matches, self.all_mismatches


def share(part: Floats | float, whole: Floats | float) -> Floats:
    """`part / whole`, with 0/0 as 0 so that an empty cut never wins."""
    return np.asarray(np.divide(part, np.where(np.asarray(whole) > 0, whole, np.inf)))


def cumulative(amounts: Floats | Ints) -> Floats:
    """Running totals along the last axis, starting from 0."""
    totals = np.zeros((*amounts.shape[:-1], amounts.shape[-1] + 1))
    np.cumsum(amounts, axis=-1, out=totals[..., 1:])
    return totals
