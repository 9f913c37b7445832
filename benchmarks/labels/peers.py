"""Other ways to spend labels on a cut. Each gives one threshold, or None, for every model."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.preprocessing import scale

from cutline.workflow.stats.curve import trace
from cutline.workflow.stats.pool import Floats, Ints
from cutline.workflow.stats.simulation.truth import Truth

Peer = Callable[[Truth, int, int], Iterator[float | None]]

_FOLDS = 5


def best_point(truth: Truth, budget: int, seed: int) -> Iterator[float | None]:
    rows = uniform(truth, budget, seed)
    return (truth.read_off(model, rows) for model in range(len(truth.pool.models)))


def smoothed(truth: Truth, budget: int, seed: int) -> Iterator[float | None]:
    """The best point of the pool's expected curve, under a logistic fit to a uniform sample."""
    pool, rows = truth.pool, uniform(truth, budget, seed)
    for scores in pool.scores.T:
        if not np.ptp(pool.labels[rows]):
            yield None
            continue
        column = scale(scores)[:, None]
        fit = LogisticRegression(C=10).fit(column[rows], pool.labels[rows])
        curve = trace(scores, fit.predict_proba(column)[:, 1], pool.weights, truth.objective)
        yield float(curve.thresholds[curve.counts.best(truth.objective)])


def tuned(truth: Truth, budget: int, seed: int) -> Iterator[float | None]:
    pool, rows = truth.pool, uniform(truth, budget, seed)
    measure = "f1_macro" if truth.objective.kind == "macro-f1" else "f1"
    for scores in pool.scores.T:
        if np.bincount(pool.labels[rows], minlength=2).min() < _FOLDS:
            yield None
            continue
        column = scale(scores)[:, None]
        search = TunedThresholdClassifierCV(LogisticRegression(), scoring=measure, cv=_FOLDS)
        yield _as_cut(scores, search.fit(column[rows], pool.labels[rows]).predict(column) == 1)


def centres(truth: Truth, budget: int, seed: int) -> Iterator[float | None]:
    """The plain curve of the rows nearest to the centres of k-means on the scores."""
    points = scale(truth.pool.scores)
    found = KMeans(budget, max_iter=20, random_state=seed).fit(points).cluster_centers_
    rows = pairwise_distances_argmin(found, points)
    return (truth.read_off(model, rows) for model in range(len(truth.pool.models)))


def uniform(truth: Truth, budget: int, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(len(truth.pool))[:budget]


def _as_cut(scores: Floats, passed: np.ndarray) -> float | None:
    return float(scores[passed].min()) if passed.any() else None


PEERS: dict[str, Peer] = {
    "uniform, best point": best_point,
    "uniform, logistic": smoothed,
    "TunedThresholdClassifierCV": tuned,
    "k-means centres": centres,
}
