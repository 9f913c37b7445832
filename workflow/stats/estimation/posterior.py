"""Posterior samples of the whole file's labels, from which every interval and verdict is read.

Each sample gives every unlabelled row a label drawn from the label model. Its future version also
reweights the questions by a Bayesian bootstrap (Rubin 1981), which stands for other rows from the
same source. All models are counted on the same samples, so their differences are paired.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..curve import Curve, trace
from ..label_model.model import SAMPLES, LabelModel, evidence
from ..metrics import Counts, cumulative, share
from ..objective import Objective
from ..pool import Floats, Ints, Pool
from .estimate import Estimate, interval

_FOLDS = 256

Metric = Callable[[Counts], Floats]


@dataclass(frozen=True, eq=False)
class CurveSamples:
    """One curve in every posterior sample, at a selection of its cuts."""

    curve: Curve
    cuts: Ints
    """Positions on the curve, ascending."""
    expected: Counts
    present: Counts
    """(samples, cuts), for the imported rows."""
    future: Counts
    """(samples, cuts), for rows yet to come."""
    confidence: float
    labelled: float
    """The share of the rows that have a label."""

    def column(self, threshold: float) -> int:
        """Where a threshold that was named to `curve_samples` stands among `cuts`."""
        return int(np.searchsorted(self.cuts, self.curve.index(threshold)))

    def figure(self, metric: Metric, threshold: float) -> tuple[float, Floats]:
        """A metric's expected value at a threshold, and its value in each future sample."""
        column = self.column(threshold)
        return float(metric(self.expected.at(column))[0]), metric(self.future.at(column))[:, 0]

    def estimate(self, metric: Metric, threshold: float) -> Estimate:
        """A metric at a threshold. The interval holds for the imported rows and for future ones."""
        value, future = self.figure(metric, threshold)
        present = metric(self.present.at(self.column(threshold)))[:, 0]
        return _hull(*(interval(value, samples, self.confidence) for samples in (present, future)))

    def estimate_chosen(self, metric: Metric, threshold: float, objective: Objective) -> Estimate:
        """An estimate at the cut that is best on these labels, widened for the winner's curse.

        The posterior already allows for the choice on unlabelled rows. For labelled ones, the
        interval reaches further by the bootstrap's estimate of optimism (Efron 1983).
        """
        value, posterior = self.figure(metric, threshold)
        winners = self.future.best(objective)
        gains = metric(self.future) - metric(self.expected)
        optimism = (gains[np.arange(SAMPLES), winners] - gains.mean(axis=0)[winners]).mean()
        floor = min(posterior.min(), 0)  # Kappa may be negative.
        corrected = interval(
            value, (posterior - self.labelled * optimism).clip(floor, 1), self.confidence
        )
        return _hull(self.estimate(metric, threshold), corrected)


class PosteriorSamples:
    def __init__(self, pool: Pool, label_model: LabelModel, objective: Objective) -> None:
        self.pool, self.label_model, self.objective = pool, label_model, objective
        rng = np.random.default_rng(0)
        assert label_model.draws is not None
        # Copies of a row share their random numbers, and so do enough of the answers to one
        # question to give them the estimated correlation.
        texts = pool.text_ids[label_model.unknown]
        tied = rng.random(len(pool))[texts] ** 2 < label_model.correlation
        cluster_of = np.empty(len(pool), dtype=np.int64)
        cluster_of[pool.text_ids] = pool.clusters
        sources = np.where(tied, -1 - cluster_of[texts], texts)
        distinct, source = np.unique(sources, return_inverse=True)
        noise = rng.random((len(distinct), SAMPLES), dtype=np.float32)
        self._matches = noise[source] < label_model.draws
        self._reweighting = rng.standard_exponential((SAMPLES, _FOLDS)) - 1
        self._unseen = rng.standard_gamma(0.5, (len(pool.models) or 1, 2, SAMPLES, 2))

    def match_rate(self) -> Estimate:
        """The share of matches in the file as imported."""
        pool, matching = self.pool, self.label_model.matching
        rate = float(np.average(matching, weights=pool.weights))
        unknown = pool.weights[self.label_model.unknown].astype(np.float32)
        errors = unknown @ self._matches - unknown @ matching[self.label_model.unknown]
        errors *= 1 + self._widening
        errors += self._reweighting @ np.bincount(
            self._folds, pool.weights * (matching - rate), _FOLDS
        )
        errors += (1 - rate) * self._unseen[0, 0, :, 0] - rate * self._unseen[0, 1, :, 0]
        posterior = (rate + errors / pool.weights.sum()).clip(0, 1)
        return interval(rate, posterior, self.objective.confidence)

    def curve(self, model: int, rows: Ints, weights: Floats | None = None) -> Curve:
        """The expected curve of `rows`. `weights` (n,) default to the model's population's."""
        pool = self.pool
        weights = pool.population(model).weights if weights is None else weights
        scores, matching = pool.scores[rows, model], self.label_model.matching[rows]
        distance = pool.models[model].distance
        return trace(scores, matching, weights[rows], self.objective, distance)

    def curve_samples(
        self,
        model: int,
        rows: Ints,
        curve: Curve,
        named: list[float],
        weights: Floats | None = None,
    ) -> CurveSamples:
        """Count `rows`, whose curve is `curve`, at an even spread of cuts and those `named`."""
        weights = self.pool.population(model).weights if weights is None else weights
        cuts = np.union1d(curve.counts.even_cuts(), np.array([*map(curve.index, named)], dtype=int))
        return self._count(model, rows, weights[rows], curve, cuts)

    def prevalence_factors(self, rows: Ints, weights: Floats) -> tuple[float, float]:
        """The factors on the matches and the mismatches that give `rows` the stated prevalence."""
        if (wanted := self.objective.prevalence) is None:
            return 1.0, 1.0
        wanted = wanted if self.objective.positive == "match" else 1 - wanted
        rate = float(np.average(self.label_model.matching[rows], weights=weights[rows]))
        return float(share(wanted, rate)), float(share(1 - wanted, 1 - rate))

    def group_curve(
        self, model: int, rows: Ints, weights: Floats, factors: tuple[float, float]
    ) -> Curve:
        """The curve of a part of the file, under the whole file's `prevalence_factors`."""
        pool, matching = self.pool, self.label_model.matching[rows]
        mass = factors[0] * matching + factors[1] * (1 - matching)
        return trace(
            pool.scores[rows, model],
            share(factors[0] * matching, mass),
            weights[rows] * mass,
            replace(self.objective, prevalence=None),
            pool.models[model].distance,
        )

    def group_samples(
        self,
        model: int,
        rows: Ints,
        weights: Floats,
        factors: tuple[float, float],
        curve: Curve,
        threshold: float,
    ) -> CurveSamples:
        """The samples of a `group_curve`, at one threshold."""
        cuts = np.unique([0, curve.index(threshold), len(curve.scores)])
        return self._count(model, rows, weights[rows], curve, cuts, factors)

    def _count(
        self,
        model: int,
        rows: Ints,
        weights: Floats,
        curve: Curve,
        cuts: Ints,
        factors: tuple[float, float] | None = None,
    ) -> CurveSamples:
        pool, label_model, objective = self.pool, self.label_model, self.objective
        bins = len(cuts) - 1
        edges = -curve.sign * curve.thresholds[cuts[1:-1]]
        place = np.searchsorted(edges, -pool.scores[rows, model])
        known = pool.counted[rows]
        matches = weights * label_model.matching[rows]

        sampled = np.zeros((SAMPLES, bins)) + np.bincount(place[known], matches[known], bins)
        order = np.flatnonzero(~known)[np.argsort(place[~known], kind="stable")]
        positions = np.searchsorted(label_model.unknown, rows[order])
        starts = np.searchsorted(place[order], np.arange(bins + 1))
        for i in np.flatnonzero(np.diff(starts)):
            part = slice(starts[i], starts[i + 1])
            sampled[:, i] += (
                weights[order[part]].astype(np.float32) @ self._matches[positions[part]]
            )
        sampled += self._widening * (sampled - np.bincount(place, matches, bins))
        present = np.stack([sampled, np.bincount(place, weights, bins) - sampled]).clip(0)

        cells = self._folds[rows] * bins + place
        folded = np.stack(
            [np.bincount(cells, mass, _FOLDS * bins) for mass in (matches, weights - matches)]
        ).reshape(2, _FOLDS, bins)
        future = present + self._reweighting @ folded
        # Half a row of each class at either end keeps a spotless count from reading as certain.
        # Each model draws its own, since two that never differed here still may on other rows.
        future[..., 0] += self._unseen[model, ..., 0]
        future[..., -1] += self._unseen[model, ..., 1]

        def counts(amounts: Floats) -> Counts:
            matched, mismatched = np.maximum.accumulate(cumulative(amounts), axis=-1)
            if factors:
                return Counts(factors[0] * matched, factors[1] * mismatched, objective.positive)
            return Counts(matched, mismatched, objective.positive).at_prevalence(
                objective.prevalence
            )

        expected = Counts(curve.passed_matches[cuts], curve.passed_mismatches[cuts], curve.positive)
        labelled = float(np.average(known, weights=weights))
        return CurveSamples(
            curve, cuts, expected, counts(present), counts(future), objective.confidence, labelled
        )

    @cached_property
    def _widening(self) -> float:
        """The share by which the label model's errors are widened, since no model is right.

        It is greater where one class has few labels, and so the prior has much to say. The
        numbers were set by replays.
        """
        pool = self.pool
        rarer = np.bincount(pool.labels[evidence(pool, pool.counted)], minlength=2).min()
        return float(np.clip(2.5 / max(rarer, 1), 0.1, 0.6))

    @cached_property
    def _folds(self) -> Ints:
        """Clusters are reweighted in random folds, which is as good and far quicker."""
        clusters = self.pool.clusters
        shuffled: Ints = np.random.default_rng(1).permutation(clusters.max() + 1)
        return shuffled[clusters] % _FOLDS


def _hull(one: Estimate, other: Estimate) -> Estimate:
    return Estimate(one.value, min(one.low, other.low), max(one.high, other.high))
