"""A weighted sum of all the labels, estimated from a sample of them, with its uncertainty.

The estimate is the predicted sum, plus the weighted errors of the prediction on the sample: the
difference estimator of survey sampling, known for models as prediction-powered inference
(Angelopoulos and others 2023) and, with adaptive sampling, as active inference (Zrnic and Candès
2024). Only the labels inside a sum correct it, so one group's rate is not pulled to the others'.
"""

from functools import cached_property

import numpy as np
from scipy.special import ndtri

from ..pool import Bools, Floats, Ints
from .sample import Sample
from .score_interval import ScoreInterval, score_interval

_FEW_PAIRS, _MOST_CORRELATION = 10, 0.5
"""A correlation rests on a handful of errors, so it is shrunk towards 0, and capped."""
_SAME_QUESTION = 0.3
"""The correlation assumed between the prediction's errors on unlabelled answers to a question."""
_MOST_TRIMMING = 0.01
"""Trimmed weights lean on the prediction, so they may move a rate by no more than this, which also
bounds their bias: the limited translation of Efron and Morris (1971)."""
_LIKE_RATE = 4
"""Texts are counted together where their sampling rates are within this factor."""


def critical_value(confidence: float) -> float:
    """The normal quantile of a two-sided interval."""
    return float(ndtri((1 + confidence) / 2))


class Total:
    """The sum over some of the pool's `rows` of a coefficient times the label.

    The other arrays have an entry for each distinct text among those rows.
    """

    def __init__(self, sample: Sample, rows: Ints, coefficients: Floats) -> None:
        self.coefficients, self.expected = coefficients, sample.expected[rows]
        texts, first, copy = np.unique(
            sample.pool.text_ids[rows], return_index=True, return_inverse=True
        )
        self.row_questions = np.unique(sample.pool.question_ids[rows], return_inverse=True)[1]
        self._questions = self.row_questions[first]
        self.size = np.bincount(copy, coefficients).astype(float)
        self.chance, self._labels = sample.chance[texts], sample.labels[texts]
        self.known, self.open = sample.known[texts], sample.open[texts]
        self.undecided, self.coverage = sample.undecided[texts], sample.coverage[texts]
        self._represented = sample.represented[texts]
        self._sampled = self.known & (self._represented != 0)
        errors = self.size * np.nan_to_num(self._labels - self.chance)
        self._errors = errors * self._represented
        trimming = errors @ (sample.trimmed[texts] - self._represented)
        most = _MOST_TRIMMING * max(self.size.clip(min=0).sum(), -self.size.clip(max=0).sum())
        self._trimming = float(np.clip(trimming, -most, most))
        self._certain = float(coefficients @ (self.expected * self.known[copy]))

    @property
    def labels(self) -> int:
        return int(self.known.sum())

    @property
    def sampled(self) -> int:
        """The labels that also stand for other texts."""
        return int(self._sampled.sum())

    @property
    def left(self) -> int:
        """The texts that a label may still come for."""
        return int(self.open.sum())

    @cached_property
    def value(self) -> float:
        """Kept within what the labels leave possible."""
        unbiased = self.coefficients @ self.expected + self._errors.sum()
        return float(np.clip(unbiased + self._trimming, *self.limits))

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The sum if every missing label went one way, and the other."""
        unknown = self.size[~self.known]
        down, up = float(unknown[unknown < 0].sum()), float(unknown[unknown > 0].sum())
        return self._certain + down, self._certain + up

    def sampling_error(self, z: float) -> tuple[float, float]:
        """How far below and above `value` the sum may lie, for want of labels.

        The parts' reaches add in squares, less what the two sides of a difference have in common
        (Newcombe 1998). They rest on untrimmed weights, so trimming cannot cost coverage.
        """
        squares = np.zeros((2, 2))
        for sign, part in self._parts:
            squares[int(sign > 0)] += np.square(part.reach(z)[::sign])
        shared = 2 * self._correlation * np.sqrt(squares.prod(axis=0))
        below, above = np.sqrt(squares.sum(axis=0) - shared)
        return max(float(below) + self._trimming, 0), max(float(above) - self._trimming, 0)

    @cached_property
    def unknowable(self) -> tuple[float, float]:
        """How much further it may lie, if the texts that no label speaks for all go one way.

        Those are the texts that no batch could reach, and all that the skipped ones stand for.
        """
        unreached = ~self.known & ~self.undecided & (self.coverage == 0)
        mass = self.size * (unreached + self.undecided * (1 + self._represented))
        wrong, right = -mass * self.chance, mass * (1 - self.chance)
        return -float(np.minimum(wrong, right).sum()), float(np.maximum(wrong, right).sum())

    def interval(self, z: float, luck: tuple[float, float]) -> tuple[float, float]:
        """For rows whose sum may differ from the pool's by `luck`, downwards and upwards."""
        below, above = np.hypot(self.sampling_error(z), luck) + self.unknowable
        least, most = self.limits
        return max(self.value - below, least - luck[0]), min(self.value + above, most + luck[1])

    def question_variance(self, centre: float) -> float:
        """The variance of the sum over files of other questions, each with all its answers.

        This is the cluster-robust variance (Liang and Zeger 1986) about a mean label of `centre`,
        with the missing labels integrated out.
        """
        means = np.bincount(self.row_questions, self.coefficients * (self.expected - centre))
        spread = self.size * ~self.known * np.sqrt(self.chance * (1 - self.chance))
        apart = np.bincount(self._questions, spread**2)
        together = np.maximum(np.bincount(self._questions, spread) ** 2 - apart, 0)
        return float(means @ means + apart.sum() + _SAME_QUESTION * together.sum())

    @cached_property
    def _correlation(self) -> float:
        """Between the errors of the two sides, from questions that have a label on both."""
        a, b = (np.bincount(self._questions, self._errors * (s * self.size > 0)) for s in (-1, 1))
        if not (pairs := np.count_nonzero(a * b)):
            return 0.0
        found = -a @ b / np.sqrt(a @ a) / np.sqrt(b @ b)
        return float(min(found * pairs / (pairs + _FEW_PAIRS), _MOST_CORRELATION))

    @cached_property
    def _parts(self) -> list[tuple[int, ScoreInterval]]:
        """Each side is split by sampling rate, so that labels in one stratum cannot vouch for
        another that has hardly any."""
        parts = []
        for sign in (1, -1):
            reached = (sign * self.size > 0) & (self.coverage > 0)
            while reached.any():
                texts = reached & (self.coverage >= self.coverage[reached].max() / _LIKE_RATE)
                parts.append((sign, self._score_interval(texts)))
                reached &= ~texts
        return parts

    def _score_interval(self, texts: Bools) -> ScoreInterval:
        size, rest, drawn = np.abs(self.size), texts & ~self.known, texts & self._sampled
        rest &= ~self.undecided
        weights = size[drawn] * self._represented[drawn]
        return score_interval(
            size[rest], self.chance[rest], weights, self.chance[drawn], self._labels[drawn]
        )
