"""The terms from which a row's chance of a match is predicted, and the prior on each."""

from typing import NamedTuple

import numpy as np

from ..pool import Batch, Bools, Floats, Ints, Pool

MAX_GROUPS = 40
_MAX_ARRIVALS = 8
_REFERENCE_ROWS = 4000
_KNOTS = np.linspace(-1.7, 1.7, 6, dtype=np.float32)


class Term(NamedTuple):
    columns: Floats | Bools
    spread: float
    """The prior standard deviation of each column's weight, in log odds."""
    centre: float = 0.0


class DesignMatrix:
    """Puts scores and hints on a common scale, so that one prior serves every model and file."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        rows = np.flatnonzero(pool.subsample)
        rows = rows[:: max(1, len(rows) // _REFERENCE_ROWS) | 1]
        self._ladders = [_ladder(column) for column in pool.scores[rows].T]
        hints = pool.features[pool.text_ids[rows]].astype(np.float32)
        self._hint_mean, self._hint_spread = hints.mean(axis=0), np.maximum(hints.std(axis=0), 0.2)
        self._groups = main_groups(pool)
        self._arrivals = arrivals(pool)[-_MAX_ARRIVALS:]

    def __call__(self, rows: Ints) -> tuple[Floats, Floats]:
        """The prior log odds of `rows`, and columns whose weights are standard normal."""
        terms = self._terms(rows)
        offset = sum(term.centre * term.columns.sum(axis=1) for term in terms if term.centre)
        return np.asarray(offset), np.hstack([np.float32(t.spread) * t.columns for t in terms])

    def _terms(self, rows: Ints) -> list[Term]:
        pool = self._pool
        ranks, levels = np.zeros((2, len(rows), len(pool.models)), dtype=np.float32)
        for model, (steps, heights, mean, spread) in enumerate(self._ladders):
            scores = pool.scores[rows, model]
            ranks[:, model] = np.interp(scores, steps, heights)
            levels[:, model] = np.clip((scores - mean) / spread, -3, 3)
        missing = np.isnan(levels)
        ranks[missing] = levels[missing] = 0
        present = np.maximum((~missing).sum(axis=1, keepdims=True, dtype=np.float32), 1)
        consensus = (ranks + levels).sum(axis=1, keepdims=True) / (2 * present)
        hints = pool.features.take(pool.text_ids[rows], axis=0, mode="clip").astype(np.float32)
        hints = (hints - self._hint_mean) / self._hint_spread * pool.read[rows, None]
        overlap = hints.mean(axis=1, keepdims=True)
        groups = pool.groups[rows, None] == self._groups
        late = rows[:, None] >= self._arrivals
        return [
            Term(np.ones_like(consensus), 2.5),
            # Closer texts match more often, by the scores and by their words.
            Term(consensus, 1.2, centre=2.0),
            Term(overlap, 0.8, centre=1.0),
            # One model or hint may know better than the rest.
            Term(ranks - consensus, 0.6),
            Term(levels - consensus, 0.6),
            Term(hints, 0.6),
            # The rise may bend, level off or turn back.
            Term(_bumps(ranks), 0.4),
            Term(_bumps(consensus + overlap / 2), 0.5),
            # Each group, and rows that came later, may have a level and slopes of their own.
            Term(groups, 1.0),
            Term(groups * consensus, 0.6),
            Term(groups * overlap, 0.6),
            Term(late, 1.0),
            Term(late * consensus, 0.3),
        ]


def main_groups(pool: Pool) -> Ints:
    """The largest groups, in their own order. A lone group is the file itself."""
    sizes = np.bincount(pool.groups + 1, pool.weights, minlength=1)
    if np.count_nonzero(sizes) < 2:
        return np.zeros(0, dtype=np.int64)
    largest = np.argsort(-sizes[1:], kind="stable")[:MAX_GROUPS]
    return np.sort(largest[sizes[1:][largest] > 0])


def arrivals(pool: Pool) -> Ints:
    """Positions where the rows that some batch could reach begin or end."""
    edges = {edge for batch in pool.batches for edge in reach(batch)}
    return np.array(sorted(edges - {0, len(pool)}), dtype=np.int64)


def reach(batch: Batch) -> tuple[int, int]:
    """The stretch of the pool that a batch's labels speak for."""
    if batch.kind == "whole" and len(batch.rows):
        return int(batch.rows.min()), int(batch.rows.max()) + 1
    return 0, batch.horizon


def _bumps(values: Floats) -> Floats:
    """For each column, how near it is to each of a few evenly spaced knots."""
    distances = (values[:, :, None] - _KNOTS) / (_KNOTS[1] - _KNOTS[0])
    nearness: Floats = np.exp(-0.5 * distances**2)
    return nearness.reshape(len(values), values.shape[1] * len(_KNOTS))


def _ladder(scores: Floats) -> tuple[Floats, Floats, float, float]:
    """Scores with their mid-ranks scaled to unit variance, then their mean and spread."""
    scores = np.sort(scores[~np.isnan(scores)])
    if not len(scores):
        return np.zeros(1), np.zeros(1), 0.0, 1.0
    steps = np.unique(scores[np.linspace(0, len(scores) - 1, 65).astype(int)])
    middle = (np.searchsorted(scores, steps) + np.searchsorted(scores, steps, "right")) / 2
    tamed = np.clip(scores, *np.quantile(scores, [0.005, 0.995]))
    return steps, (middle / len(scores) - 0.5) * 12**0.5, tamed.mean(), tamed.std() or 1.0
