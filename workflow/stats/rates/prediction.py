"""Each text's chance of a match, predicted without its own label.

The estimators stay unbiased whatever is predicted, provided that a text would have been predicted
alike had it not been drawn. A better prediction only makes them more precise.
"""

import numpy as np
from scipy.special import expit

from ..blend.regression import fit_logistic
from ..pool import Bools, Floats, Ints, Pool
from .predictors import design_matrix

_MAX_LABELS = 3000
_QUESTION_VARIANCE = 1.5
"""In squared log odds, of what all the answers to a question have in common."""


def predict(pool: Pool, rows: Ints, labels: Floats, batches: Ints) -> Floats:
    """One chance for each of `rows`, whose `labels` are NaN where they are unknown.

    A Bayesian logistic regression, in which a labelled row gets its approximate leave-one-out
    prediction (Rad and Maleki 2020). `batches` tells which labels were drawn together.
    """
    offset, columns, unscored, general = design_matrix(pool, rows)
    fitted = np.flatnonzero(~np.isnan(labels))
    fitted = fitted[:: len(fitted) // _MAX_LABELS + 1]
    weights, covariance = _fit(offset[fitted], columns[fitted], labels[fitted])
    odds, variance = offset + columns @ weights, _variances(columns, covariance)
    flattening = _flattening(variance[fitted])
    chance = expit(flattening * odds[fitted])
    variance[fitted] /= 1 - flattening * chance * (1 - chance) * variance[fitted]
    odds *= _flattening(variance)
    if unscored.any() and not unscored.all():
        odds[unscored] = _imputed(odds, columns[:, general], unscored)
    odds[fitted] -= flattening * variance[fitted] * (labels[fitted] - chance)
    odds += _question_effects(pool.question_ids[rows], batches, expit(odds), labels)
    return np.asarray(expit(odds)).clip(0.005, 0.995)


def _fit(offset: Floats, columns: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of weights that are standard normal a priori.

    Each Newton step averages the chances over the weights' uncertainty. A fit at the mode would
    leave them too near one half.
    """
    identity = np.eye(columns.shape[1])
    weights = np.zeros(len(identity))
    flattening: Floats = np.ones(len(labels))
    for _ in range(50):
        chance = expit(flattening * (offset + columns @ weights))
        curvature = flattening * chance * (1 - chance)
        covariance = np.linalg.inv(identity + (columns.T * curvature) @ columns)
        step = covariance @ (columns.T @ (labels - chance) - weights)
        size = np.abs(columns @ step).max(initial=0)
        weights += step / max(1, size / 2)
        flattening = _flattening(_variances(columns, covariance))
        if size < 5e-3:
            break
    return weights, covariance


def _imputed(odds: Floats, columns: Floats, unscored: Bools) -> Floats:
    """The log odds that unscored rows would have on average, going by the scored ones.

    Drawn rows get scored, so their errors speak only for predictions that are on the same level.
    """
    prior = np.zeros(columns.shape[1]), 25 * np.eye(columns.shape[1])
    fit = fit_logistic(columns[~unscored], expit(odds[~unscored]), *prior)
    return np.asarray(columns[unscored] @ fit.weights)


def _variances(columns: Floats, covariance: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", columns @ covariance, columns))


def _flattening(variance: Floats) -> Floats:
    """The factor on mean log odds that gives the mean chance (MacKay's approximation)."""
    return np.asarray(1 / np.sqrt(1 + np.pi / 8 * variance))


def _question_effects(questions: Ints, batches: Ints, chance: Floats, labels: Floats) -> Floats:
    """What the labels on a question's other answers add to the log odds: a random intercept.

    Labels from a text's own batch are left out, since they may have been drawn along with it.
    """
    known = ~np.isnan(labels)
    together = np.unique(questions * (batches.max(initial=0) + 2) + batches, return_inverse=True)[1]
    errors, information = (
        np.bincount(questions, each)[questions] - np.bincount(together, each)[together]
        for each in (np.where(known, labels - chance, 0), known * chance * (1 - chance))
    )
    return np.asarray(errors / (1 / _QUESTION_VARIANCE + information))
