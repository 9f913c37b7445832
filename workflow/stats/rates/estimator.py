"""A weighted sum of all the labels, estimated from a sample of them, with its uncertainty.

The estimate is the predicted sum, plus the weighted errors of the prediction on the sample: the
difference estimator of survey sampling, known for models as prediction-powered inference
(Angelopoulos and others 2023) and, with adaptive sampling, as active inference (Zrnic and Candès
2024). Only the labels inside a sum correct it, so one group's rate is not pulled to the others'.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtri

from ..pool import Bools, Floats
from .sample import Sample

_SHIFTS = np.sinh(np.linspace(-3.5, 3.5, 141))
"""Errors in the predicted log odds that an interval considers. Finest near none."""
_BINS = np.linspace(-5.5, 5.5, 45)
_FEW_PAIRS, _MOST_CORRELATION = 10, 0.5
"""A correlation rests on a handful of errors, so it is shrunk towards 0, and capped."""
_SAME_QUESTION = 0.3
"""The correlation assumed between the prediction's errors on answers to one question."""


def critical_value(confidence: float) -> float:
    """The normal quantile of a two-sided interval."""
    return float(ndtri((1 + confidence) / 2))


@dataclass(frozen=True, eq=False)
class _Part:
    """Texts whose coefficients have one sign and that were sampled at a like rate.

    Its interval is a score interval, like Wilson's: it holds every sum at which the labels would
    not be surprising, were the prediction shifted to give that sum. So a few labels that all
    agree with the prediction do not prove it right, and with no label any sum is possible.
    """

    sign: int
    estimate: float
    sums: Floats
    """(shifts,). The sum over the texts that have no label, under each shift."""
    surprise: Floats
    """(shifts,). The labels' weighted error under each shift, in standard deviations."""

    def reach(self, z: float) -> tuple[float, float]:
        """How far below and above `estimate` the signed sum may lie."""
        inside = np.flatnonzero(np.abs(self.surprise) <= z)
        first, last = inside[[0, -1]] if len(inside) else [np.abs(self.surprise).argmin()] * 2
        below = max(self.estimate - self._edge(first, -1, z), 0)
        above = max(self._edge(last, 1, z) - self.estimate, 0)
        return (below, above) if self.sign > 0 else (above, below)

    def _edge(self, inside: int, step: int, z: float) -> float:
        ends = [inside, min(max(inside + step, 0), len(self.sums) - 1)]
        return float(np.interp(z, np.abs(self.surprise[ends]), self.sums[ends]))


@dataclass(frozen=True, eq=False)
class Total:
    """The sum over the pool's rows of `coefficients` times the label."""

    sample: Sample
    coefficients: Floats

    @cached_property
    def by_text(self) -> Floats:
        return self.sample.total(self.coefficients)

    @cached_property
    def involved(self) -> Bools:
        return self.sample.total(self.coefficients != 0) > 0

    @property
    def labels(self) -> int:
        return int(np.count_nonzero(self.involved & self.sample.known))

    @property
    def left(self) -> int:
        """The texts that a label may still come for."""
        return int(np.count_nonzero(self.involved & self.sample.open))

    @cached_property
    def value(self) -> float:
        """Kept within what the labels leave possible."""
        sample = self.sample
        errors = np.nan_to_num(sample.labels - sample.chance)
        value = self.coefficients @ sample.expected + (self.by_text * sample.represented) @ errors
        return float(np.clip(value, *self.limits))

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The sum if every missing label went one way, and the other."""
        sample = self.sample
        certain = float(self.coefficients @ (sample.expected * sample.known[sample.pool.text_ids]))
        unknown = self.by_text[~sample.known]
        return certain + float(unknown.clip(max=0).sum()), certain + float(unknown.clip(0).sum())

    def sampling_error(self, z: float) -> tuple[float, float]:
        """How far below and above `value` the sum may lie, for want of labels.

        The parts' reaches add in squares, less what the two sides of a difference have in common
        (Newcombe 1998).
        """
        squares = np.zeros((2, 2))
        for part in self._parts:
            squares[int(part.sign > 0)] += np.square(part.reach(z))
        shared = 2 * self._correlation * np.sqrt(squares.prod(axis=0))
        below, above = np.sqrt(squares.sum(axis=0) - shared)
        return float(below), float(above)

    @cached_property
    def _correlation(self) -> float:
        """Between the errors of the two sides, from questions that have a label on both."""
        sample = self.sample
        drawn = sample.known & (sample.represented != 0)
        errors = (np.abs(self.by_text) * sample.represented * (sample.labels - sample.chance))[drawn]
        questions = sample.pool.question_ids[sample.rows[drawn]]
        a, b = (np.bincount(questions, errors * (s * self.by_text[drawn] > 0)) for s in (-1, 1))
        if not (pairs := np.count_nonzero(a * b)):
            return 0.0
        found = a @ b / np.sqrt((a @ a) * (b @ b))
        return float(min(found * pairs / (pairs + _FEW_PAIRS), _MOST_CORRELATION))

    @cached_property
    def unknowable(self) -> tuple[float, float]:
        """How much further it may lie, if the texts that no label speaks for all go one way.

        Those are the texts that no batch could reach, and all that the skipped ones stand for.
        """
        sample = self.sample
        unreached = ~sample.known & ~sample.undecided & (sample.coverage == 0)
        mass = self.by_text * (unreached + sample.undecided * (1 + sample.represented))
        wrong, right = -mass * sample.chance, mass * (1 - sample.chance)
        return -float(np.minimum(wrong, right).sum()), float(np.maximum(wrong, right).sum())

    def file_interval(self, z: float) -> tuple[float, float]:
        """The interval for these very rows."""
        below, above = np.add(self.sampling_error(z), self.unknowable)
        low, high = np.clip([self.value - below, self.value + above], *self.limits)
        return float(low), float(high)

    def question_variance(self, centres: Floats | float) -> float:
        """The variance of the sum over files of other questions, each with all its answers.

        This is the cluster-robust variance (Liang and Zeger 1986), with the labels that are
        missing integrated out. `centres` is the mean label of each row's group.
        """
        sample = self.sample
        questions = sample.pool.question_ids
        means = np.bincount(questions, self.coefficients * (sample.expected - centres))
        spread = self.by_text * ~sample.known * np.sqrt(sample.chance * (1 - sample.chance))
        apart = np.bincount(questions[sample.rows], spread**2)
        together = np.maximum(np.bincount(questions[sample.rows], spread) ** 2 - apart, 0)
        return float(means @ means + apart.sum() + _SAME_QUESTION * together.sum())

    @cached_property
    def _parts(self) -> list[_Part]:
        return [self._part(texts, sign) for texts, sign in self._partition()]

    def _partition(self) -> Iterator[tuple[Bools, int]]:
        coverage = self.sample.coverage
        for sign in (1, -1):
            reached = (sign * self.by_text > 0) & (coverage > 0)
            while reached.any():
                texts = reached & (coverage >= coverage[reached].max() / 4)
                yield texts, sign
                reached &= ~texts

    def _part(self, texts: Bools, sign: int) -> _Part:
        sample = self.sample
        size, chance = np.abs(self.by_text), sample.chance
        unknown = texts & ~sample.known & ~sample.undecided
        drawn = texts & sample.known & (sample.represented != 0)
        weights, labels = (size * sample.represented)[drawn], sample.labels[drawn]
        estimate = float(size[unknown] @ chance[unknown] + weights @ (labels - chance[drawn]))

        place = np.digitize(logit(chance[unknown]), _BINS)
        mass, squares, matches = (
            np.bincount(place, values)[np.unique(place)]
            for values in (size[unknown], size[unknown] ** 2, (size * chance)[unknown])
        )
        rest = expit(logit(matches / mass) + _SHIFTS[:, None])
        shifted = expit(logit(chance[drawn]) + _SHIFTS[:, None])
        errors = (labels - shifted) @ weights
        variances = (shifted * (1 - shifted)) @ weights**2 + (rest * (1 - rest)) @ squares
        # A prediction that is too sure errs more than its own chances allow.
        best = np.abs(errors).argmin() if len(weights) else 0
        assumed = (shifted[best] * (1 - shifted[best])) @ weights**2
        observed = (labels - shifted[best]) ** 2 @ weights**2
        variances *= max(observed / (assumed + 1e-300), 1)
        return _Part(sign, estimate, rest @ mass, errors / np.sqrt(variances + 1e-300))
