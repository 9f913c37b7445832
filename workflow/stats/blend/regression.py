"""Logistic regression under a Gaussian prior, with leave-one-out predictions.

scikit-learn's has no prior mean, which is what lets fifty labels do, and production must be able
to score a blend without it.
"""

from typing import NamedTuple

import numpy as np

from ..label_model.inference import logistic
from ..pool import Floats, Ints


class Fit(NamedTuple):
    weights: Floats
    left_out: Floats
    """Each row's log odds, had its own label been left out of the fit."""
    curvature: Floats
    """The inverse of the weights' posterior covariance."""


def fit_logistic(design: Floats, labels: Floats | Ints, mean: Floats, covariance: Floats) -> Fit:
    """The posterior mode, by damped Newton steps.

    Leaving a row out is approximated by one more step (Pregibon 1981; Rad and Maleki 2020).
    """
    precision, weights = np.linalg.inv(covariance), mean.astype(float)
    for _ in range(50):
        chance = logistic(design @ weights)
        curvature = precision + (design.T * (chance * (1 - chance))) @ design
        slope = design.T @ (labels - chance) - precision @ (weights - mean)
        step = np.linalg.solve(curvature, slope)
        size = np.abs(design @ step).max(initial=0)
        weights += step / max(1, size / 2)
        if size < 1e-4:
            break
    variance = np.einsum("ij,ji->i", design, np.linalg.solve(curvature, design.T))
    pull = (labels - chance) * variance / (1 - chance * (1 - chance) * variance)
    return Fit(weights, design @ weights - pull, curvature)


def logit(chance: Floats) -> Floats:
    held = np.clip(chance, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(held / (1 - held)))
