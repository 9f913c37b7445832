"""The terms from which a row's chance of a match is predicted, and the prior on each."""

from typing import NamedTuple

import numpy as np

from ..pool import Batch, Bools, Floats, Ints, Pool
from .inference import Prior
from .inputs import further_inputs, impute, score_scales

MAX_GROUPS = 100
GROUP_SPREAD = 0.8
_MAX_SLOPED_GROUPS = 20
_MAX_SHAPED_MODELS = 6
_MAX_ARRIVALS = 8
_KNOTS = np.linspace(-2.45, 2.45, 8, dtype=np.float32)
_CAUCHY, _HEAVY, _NORMAL = 1.0, 4.0, 1000.0


class Term(NamedTuple):
    """Columns whose weights, in log odds, have Student-t priors."""

    columns: Floats | Bools
    spread: float
    degrees_of_freedom: float = _NORMAL
    centre: float = 0.0
    pooled: bool = False
    """Whether the weights share one unknown scale, rather than each having its own."""


class DesignMatrix:
    """Heavy-tailed priors (Gelman et al. 2008) let a few labels show a slope to be very steep."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        reference = np.flatnonzero(pool.subsample)
        features = pool.features[pool.text_ids[reference]].astype(np.float32)
        self._varying = np.flatnonzero(np.ptp(features, axis=0))
        self._feature_mean = features.mean(axis=0)
        self._feature_spread = np.maximum(features.std(axis=0), 0.2)
        self._scales, self._gaps = self._scaled_scores(reference)
        self._further = self._filled(further_inputs(pool, reference))
        self._both_classes = len(np.unique(pool.labels[pool.counted])) == 2
        self._shaped = self._most_telling()
        self._groups = _Membership(pool, pool.groups, main_groups(pool))
        edges = arrivals(pool)[-_MAX_ARRIVALS:]
        self._arrivals = _Membership(
            pool, np.searchsorted(edges, np.arange(len(pool)), "right"), 1 + np.arange(len(edges))
        )
        self.prior = _prior(self._terms(reference[:1]))

    def __call__(self, rows: Ints) -> tuple[Floats, Floats]:
        """The prior log odds of `rows`, and columns whose weights have standard priors."""
        terms = self._terms(rows)
        offset = sum(term.centre * term.columns.sum(axis=1) for term in terms if term.centre)
        return np.asarray(offset), np.hstack([np.float32(t.spread) * t.columns for t in terms])

    def _terms(self, rows: Ints) -> list[Term]:
        scales = self._scales[rows]
        models = max(scales.shape[1], 1)
        own = (scales[..., 0] + scales[..., 1] + scales[..., 2]) / 3
        consensus = own.sum(axis=1, keepdims=True) / models
        shapes = scales[:, self._shaped] - own[:, self._shaped, None]
        features = self._features(rows)
        overlap = features.mean(axis=1, keepdims=True)
        features = features[:, self._varying]
        groups = self._groups(rows)
        sloped = groups[:, :_MAX_SLOPED_GROUPS]
        late = np.cumsum(self._arrivals(rows)[:, ::-1], axis=1)
        crowding = min(1, 3 / models)
        return [
            # A steep rise far from the mean takes a large intercept.
            Term(np.ones_like(consensus), 25.0 if self._both_classes else 2.5, _HEAVY),
            # Closer texts match more often, by the scores and by their words, and the rise may
            # be far steeper than is usual.
            Term(consensus, 2.0, _CAUCHY, centre=1.5),
            Term(overlap, 0.8, _HEAVY, centre=1.0),
            # One model or feature may know better than the rest.
            Term(own if models > 1 else own[:, :0], 0.5 * crowding, _CAUCHY),
            Term(features, 0.3, _HEAVY),
            Term(self._further[rows], 0.5, _HEAVY),
            # The rise may bend, level off or turn back.
            Term(shapes.reshape(len(rows), 3 * len(self._shaped)), 0.5, _HEAVY),
            Term(_bumps(scales[:, self._shaped, 1]), 0.3 * crowding**0.25),
            Term(_bumps(consensus + overlap / 2), 0.4),
            # Each group, rows that came later and rows that lack a score may have a level and
            # slopes of their own.
            Term(groups, GROUP_SPREAD, _CAUCHY, pooled=True),
            Term(sloped, 0.5, _CAUCHY),
            Term(sloped * consensus, 0.5, _CAUCHY),
            Term(sloped * overlap, 0.5, _HEAVY),
            Term(late, 0.8, _HEAVY),
            Term(late * consensus, 0.3),
            Term(self._gaps[rows], 1.0),
            Term(self._gaps[rows] * consensus, 0.6),
        ]

    def _features(self, rows: Ints) -> Floats:
        pool = self._pool
        features = pool.features.take(pool.text_ids[rows], axis=0, mode="clip").astype(np.float32)
        return np.asarray(
            (features - self._feature_mean) / self._feature_spread * pool.read[rows, None]
        )

    def _scaled_scores(self, reference: Ints) -> tuple[Floats, Bools]:
        """(n, models, 3) with missing scores imputed, and (n, gaps) for where many are missing."""
        pool = self._pool
        missing = np.isnan(pool.scores)
        counts = missing.sum(axis=0)
        models = [m for m in np.argsort(counts, kind="stable") if counts[m] < len(pool)]
        models = [m for m in models if not pool.models[m].fitted]
        scales = np.empty((len(pool), len(models), 3), dtype=np.float32)
        gaps = [np.zeros((len(pool), 0), dtype=bool)]
        for place, model in enumerate(models):
            scales[:, place] = score_scales(pool.scores[:, model], reference)
            if counts[model]:
                known = scales[:, : min(place, _MAX_SHAPED_MODELS), 0]
                predictors = np.hstack([known, self._features(np.arange(len(pool)))])
                scales[:, place] = impute(scales[:, place], predictors, pool.counted)
                if missing[pool.counted, model].any() and not pool.population(model).whole:
                    gaps.append(missing[:, [model]])
        return scales, np.hstack(gaps[: _MAX_SHAPED_MODELS + 1])

    def _filled(self, inputs: Floats) -> Floats:
        """Impute together the inputs that the same rows lack, such as one model's outputs."""
        pool = self._pool
        patterns: dict[bytes, list[int]] = {}
        for column, missing in enumerate(np.isnan(inputs).T):
            if missing[pool.read].any():
                patterns.setdefault(missing.tobytes(), []).append(column)
        for columns in patterns.values():
            predictors = np.hstack([self._scales[..., 0], self._features(np.arange(len(pool)))])
            inputs[:, columns] = impute(inputs[:, columns], predictors, pool.counted)
        return np.nan_to_num(inputs)

    def _most_telling(self) -> Ints:
        """The models whose ranks agree best with the labels. Only they get a curve of their own."""
        counted = self._pool.counted
        labels = self._pool.labels[counted]
        agreement = (labels - labels.sum() / max(len(labels), 1)) @ self._scales[counted, :, 0]
        return np.sort(np.argsort(-np.abs(agreement), kind="stable")[:_MAX_SHAPED_MODELS])


class _Membership:
    """Indicator columns in which a text that occurs in several categories is shared among them.

    Copies of a text have one label, which is evidence on every category that holds a copy.
    """

    def __init__(self, pool: Pool, categories: Ints, kept: Ints) -> None:
        self._categories, self._kept = categories, kept
        self._copied = np.flatnonzero(np.bincount(pool.text_ids)[pool.text_ids] > 1)
        _, texts, copies = np.unique(
            pool.text_ids[self._copied], return_inverse=True, return_counts=True
        )
        shares = np.empty((len(texts), len(kept)), dtype=np.float32)
        for column, category in enumerate(kept):
            inside = categories[self._copied] == category
            shares[:, column] = (np.bincount(texts, inside) / copies)[texts]
        self._shares = shares

    def __call__(self, rows: Ints) -> Floats:
        columns = (self._categories[rows, None] == self._kept).astype(np.float32)
        copied = np.isin(rows, self._copied)
        columns[copied] = self._shares[np.searchsorted(self._copied, rows[copied])]
        return np.asarray(columns)


def main_groups(pool: Pool) -> Ints:
    """The groups that have a term of their own, largest first. A lone group is the file itself."""
    sizes = np.bincount(pool.groups + 1, pool.weights, minlength=1)
    if np.count_nonzero(sizes) < 2:
        return np.zeros(0, dtype=np.int64)
    largest = np.argsort(-sizes[1:], kind="stable")[:MAX_GROUPS]
    return np.asarray(largest[sizes[1:][largest] > 0])


def arrivals(pool: Pool) -> Ints:
    """Positions where the rows that some batch could reach begin or end."""
    edges = {edge for batch in pool.batches for edge in reach(batch)}
    return np.array(sorted(edges - {0, len(pool)}), dtype=np.int64)


def reach(batch: Batch) -> tuple[int, int]:
    """The stretch of the pool that a batch's labels speak for."""
    if batch.kind == "whole" and len(batch.rows):
        return int(batch.rows.min()), int(batch.rows.max()) + 1
    return 0, batch.horizon


def _prior(terms: list[Term]) -> Prior:
    sizes, freedom = [], []
    for term in terms:
        width = term.columns.shape[1]
        blocks = [width] if term.pooled and width else [1] * width
        sizes += blocks
        freedom += [term.degrees_of_freedom] * len(blocks)
    return Prior(np.array(sizes), np.array(freedom, dtype=np.float32))


def _bumps(values: Floats) -> Floats:
    """Gaussian radial basis functions of each column, at evenly spaced knots."""
    distances = (values[:, :, None] - _KNOTS) / (_KNOTS[1] - _KNOTS[0])
    nearness: Floats = np.exp(-0.5 * np.minimum(distances**2, 40))
    return nearness.reshape(len(values), values.shape[1] * len(_KNOTS))
