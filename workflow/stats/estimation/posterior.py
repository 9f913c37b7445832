"""Plausible versions of the file, on which every interval and verdict is counted.

A world gives each unlabelled row a label drawn from the model. Its future version also reweights
the rows by a Bayesian bootstrap, which stands for other rows from the same source. All models
are counted on the same worlds, so their differences are paired.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..calibration.result import Estimate
from ..curve import Curve, trace
from ..label_model.model import LabelModel
from ..metrics import Counts, cumulative
from ..objective import Objective
from ..pool import Floats, Ints, Pool

SAMPLES = 400
_FOLDS = 256

Metric = Callable[[Counts], Floats]


@dataclass(frozen=True, eq=False)
class CurveSamples:
    """One curve in every world, at a selection of its cuts."""

    curve: Curve
    cuts: Ints
    """Positions on the curve, ascending."""
    expected: Counts
    present: Counts
    """(worlds, cuts), for the imported rows."""
    future: Counts
    """(worlds, cuts), for rows yet to come."""
    confidence: float
    labelled: float
    """The share of the rows that have a label."""

    def column(self, threshold: float) -> int:
        """Where a threshold that was named to `Worlds.outlook` stands among `cuts`."""
        return int(np.searchsorted(self.cuts, self.curve.index(threshold)))

    def figure(self, metric: Metric, threshold: float) -> tuple[float, Floats]:
        """A metric's expected value at a threshold, and its value in each future world."""
        column = self.column(threshold)
        return float(metric(self.expected.at(column))[0]), metric(self.future.at(column))[:, 0]

    def estimate(self, metric: Metric, threshold: float) -> Estimate:
        return interval(*self.figure(metric, threshold), self.confidence)

    def estimate_chosen(self, metric: Metric, threshold: float, objective: Objective) -> Estimate:
        """For a cut that is best on these labels, and so has luck on its side.

        The model's doubt already allows for that on unlabelled rows. On labelled ones, the
        interval reaches further by what each world's own best cut gains in that world alone.
        """
        value, posterior = self.figure(metric, threshold)
        winners = self.future.best(objective)
        gains = metric(self.future) - metric(self.expected)
        luck = (gains[np.arange(SAMPLES), winners] - gains.mean(axis=0)[winners]).mean()
        plain = interval(value, posterior, self.confidence)
        sober = interval(value, (posterior - self.labelled * luck).clip(0, 1), self.confidence)
        return Estimate(value, min(plain.low, sober.low), max(plain.high, sober.high))


class PosteriorSamples:
    def __init__(self, pool: Pool, label_model: LabelModel, objective: Objective) -> None:
        self.pool, self.label_model, self.objective = pool, label_model, objective
        rng = np.random.default_rng(0)
        chances = label_model.sample(SAMPLES, rng)
        # Copies of a row would get one label, so they share their luck.
        texts, copies = np.unique(pool.text_ids[label_model.unknown], return_inverse=True)
        self._matches = rng.random((len(texts), SAMPLES), dtype=np.float32)[copies] < chances
        self._reweighting = rng.standard_exponential((SAMPLES, _FOLDS)) - 1
        self._unseen = rng.standard_gamma(0.5, (len(pool.models) or 1, 2, SAMPLES, 2))

    def match_rate(self) -> Estimate:
        """The share of matches in the file as imported."""
        pool, matching = self.pool, self.label_model.matching
        rate = float(np.average(matching, weights=pool.weights))
        unknown = pool.weights[self.label_model.unknown].astype(np.float32)
        errors = unknown @ self._matches - unknown @ matching[self.label_model.unknown]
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
        pool, label_model, objective = self.pool, self.label_model, self.objective
        cuts = np.union1d(curve.counts.even_cuts(), np.array([*map(curve.index, named)], dtype=int))
        bins = len(cuts) - 1
        edges = -curve.sign * curve.thresholds[cuts[1:-1]]
        place = np.searchsorted(edges, -pool.scores[rows, model])
        weights = (pool.population(model).weights if weights is None else weights)[rows]
        known = pool.counted[rows]
        matches = weights * label_model.matching[rows]

        imagined = np.zeros((SAMPLES, bins)) + np.bincount(place[known], matches[known], bins)
        order = np.flatnonzero(~known)[np.argsort(place[~known], kind="stable")]
        positions = np.searchsorted(label_model.unknown, rows[order])
        starts = np.searchsorted(place[order], np.arange(bins + 1))
        for i in np.flatnonzero(np.diff(starts)):
            part = slice(starts[i], starts[i + 1])
            imagined[:, i] += (
                weights[order[part]].astype(np.float32) @ self._matches[positions[part]]
            )
        present = np.stack([imagined, np.bincount(place, weights, bins) - imagined]).clip(0)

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
            totals = np.maximum.accumulate(cumulative(amounts), axis=-1)
            return Counts(totals[0], totals[1], objective.positive).at_prevalence(
                objective.prevalence
            )

        expected = Counts(curve.passed_matches[cuts], curve.passed_mismatches[cuts], curve.positive)
        labelled = float(np.average(known, weights=weights))
        return CurveSamples(
            curve, cuts, expected, counts(present), counts(future), objective.confidence, labelled
        )

    @cached_property
    def _folds(self) -> Ints:
        """Rows are reweighted in a few random folds, which is as good and far quicker.

        Copies of a row share a fold, since they are one piece of evidence.
        """
        pool = self.pool
        shade = (np.nansum(pool.scores, axis=1) * 100).round() % _FOLDS
        shuffled = np.random.default_rng(1).permutation(pool.text_ids.max() + 1)
        return np.asarray(shuffled[pool.text_ids] + shade, dtype=np.int64) % _FOLDS


def interval(value: float, posterior: Floats, confidence: float) -> Estimate:
    low, high = np.quantile(posterior, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Estimate(float(value), float(min(low, value)), float(max(high, value)))
