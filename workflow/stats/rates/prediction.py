"""Each text's chance of a match, predicted without its own label.

The estimators stay unbiased whatever is predicted, provided that a label never helps to predict
itself. A better prediction only makes them more precise.
"""

import numpy as np
from scipy.special import expit

from ..pool import Floats, Ints, Pool

_MAX_LABELS = 3000
MAIN_GROUPS = 40
"""So many of the largest groups get a term of their own."""


def predict(pool: Pool, rows: Ints, labels: Floats) -> Floats:
    """One chance for each of `rows`, whose `labels` are NaN where they are unknown.

    A Bayesian logistic regression on every score, every input of the blend and the group. A
    labelled row gets its approximate leave-one-out prediction (Rad and Maleki 2020).
    """
    offset, columns = _design_matrix(pool, rows)
    fitted = np.flatnonzero(~np.isnan(labels))
    fitted = fitted[:: len(fitted) // _MAX_LABELS + 1]
    weights, covariance = _fit(offset[fitted], columns[fitted], labels[fitted])
    odds = offset + columns @ weights
    variance = np.einsum("ij,ij->i", columns @ covariance, columns)
    chance = expit(odds[fitted])
    variance[fitted] /= 1 - chance * (1 - chance) * variance[fitted]
    odds[fitted] -= variance[fitted] * (labels[fitted] - chance)
    # MacKay's approximation to the mean over the weights' uncertainty.
    return np.asarray(expit(odds / np.sqrt(1 + np.pi / 8 * variance))).clip(0.005, 0.995)


def _design_matrix(pool: Pool, rows: Ints) -> tuple[Floats, Floats]:
    """The prior log odds, and columns whose weights are standard normal a priori."""
    given = [i for i, model in enumerate(pool.models) if not model.fitted]
    scores = _standardised(pool.scores[rows][:, given])
    features = _standardised(pool.features[pool.text_ids[rows]].astype(float))
    consensus = _standardised(np.column_stack([_mean(scores), _mean(features)]))
    inputs = [_standardised(column[rows, None]) for column in pool.blend_inputs.values()]
    sizes = np.bincount(pool.groups[pool.groups >= 0])
    groups = pool.groups[rows, None] == np.argsort(-sizes, kind="stable")[:MAIN_GROUPS]
    terms = [
        (np.ones((len(rows), 1)), 2.0),
        (consensus, 0.8),
        (scores, 0.6),
        (features, 0.4),
        *((column, 0.4) for column in inputs),
        (groups, 0.5),
    ]
    return 1.2 * consensus.sum(axis=1), np.hstack([spread * term for term, spread in terms])


def _standardised(columns: Floats) -> Floats:
    """Mean 0 and variance 1, with outliers clipped, and missing values at the mean."""
    present = np.isfinite(columns)
    counts = np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, columns - np.where(present, columns, 0).sum(axis=0) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / counts)
    return np.asarray(centred / np.where(spread > 1e-9, spread, 1)).clip(-3, 3)


def _mean(columns: Floats) -> Floats:
    return np.asarray(columns.sum(axis=1) / max(columns.shape[1], 1))


def _fit(offset: Floats, columns: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """The posterior mode of the weights and their covariance, by damped Newton steps."""
    identity = np.eye(columns.shape[1])
    weights = np.zeros(len(identity))
    for _ in range(50):
        chance = expit(offset + columns @ weights)
        precision = identity + (columns.T * (chance * (1 - chance))) @ columns
        step = np.linalg.solve(precision, columns.T @ (labels - chance) - weights)
        size = np.abs(columns @ step).max(initial=0)
        weights += step / max(1, size / 3)
        if size < 1e-3:
            break
    return weights, np.linalg.inv(precision)
