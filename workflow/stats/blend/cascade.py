"""The cascade: the blend decides the clear rows, and a costly model those in a band between.

The band is the narrowest that is expected to keep the costly model's accuracy. Only rows on which
the two disagree are at stake, and a small regression on both says who is likelier right on each.
"""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from ..curve import place_cuts
from ..label_model.inference import logistic
from ..label_model.model import evidence
from ..objective import Objective
from ..pool import Bools, Floats, Pool
from .regression import fit_logistic, logit

_TOLERANCE = 0.003
"""The expected accuracy that may be given up against asking the costly model about every row."""
_CAUTION, _TOWARDS_COSTLY = 0.7, np.array([0.0, -2.0, 1.0])
"""The band is chosen as if the costly model were better, against the blend, than it seems: by this
many posterior standard deviations, in this direction of the regression's weights."""
_STEPS = 50
_PRIOR_MEAN, _PRIOR_SPREAD = np.array([0.0, 0.6, 2.0]), np.array([0.7, 0.25, 1.0])
"""For the intercept, the blend's log odds and the costly score's standard deviations. It favours
the costly model, so that calls are saved only where labels have shown that they can be."""


@dataclass(frozen=True)
class Cascade:
    """Scores under a quarter are the blend's clear fails and those over three quarters its clear
    passes. In between, the costly model's score is squeezed, with its cut at one half."""

    low: float
    high: float
    """The band: blend scores from `low` and under `high` go to the costly model."""
    cut: float
    """The costly model's cut, in its own units."""
    scale: float
    """Its scores' standard deviation, negated for a distance."""

    def escalates(self, blend: Floats) -> Bools:
        return (self.low <= blend) & (blend < self.high)

    def scores(self, blend: Floats, costly: Floats) -> Floats:
        clear = blend / 4 + 0.75 * (blend >= self.high)
        asked = 0.3 + 0.4 * logistic(2 * (costly - self.cut) / self.scale)
        return np.where(self.escalates(blend), asked, clear).round(9)

    def to_dict(self) -> dict[str, float]:
        return asdict(self)


class Band(NamedTuple):
    share_sent: float
    error: float
    """The expected share of rows that are decided wrongly."""


class FittedCascade(NamedTuple):
    model: str
    """The costly one."""
    cascade: Cascade
    chosen: Band
    bands: list[Band]
    """The best band for each share of rows sent, from none to all."""


def fit_cascade(
    pool: Pool, objective: Objective, blend: Floats, model: int
) -> FittedCascade | None:
    """`blend` holds leave-one-out scores. None while the costly model's scores do not vary."""
    population = pool.population(model)
    scores = pool.scores[:, model]
    rows = population.rows[np.isfinite(blend[population.rows])]
    if not len(rows) or not (spread := float(scores[rows].std())):
        return None
    standard = ((scores - scores[rows].mean()) / spread).clip(-3, 3)
    design = np.column_stack([np.ones(len(pool)), logit(blend).clip(-5, 5), standard])
    known = evidence(pool, pool.counted & np.isfinite(design).all(axis=1))
    prior = _PRIOR_MEAN, np.diag(_PRIOR_SPREAD**2)
    fit = fit_logistic(design[known], pool.labels[known], *prior)
    direction = np.linalg.solve(fit.curvature, _TOWARDS_COSTLY)
    cautious = fit.weights + _CAUTION * direction / np.sqrt(direction @ _TOWARDS_COSTLY)

    weights = population.weights[rows] / population.weights[rows].sum()
    price = objective.value if objective.kind == "cost" else 1.0
    # Of failing each row, and of passing it.
    errors, feared = (
        weights * logistic(np.outer([1, -1], design[rows] @ each))
        for each in (fit.weights, cautious)
    )
    losses = feared * np.array([[2], [2 * price]]) / (1 + price)
    cut = _best_cut(scores[rows], losses)
    edges = np.quantile(blend[rows], np.linspace(0, 1, _STEPS + 1)[1:-1])
    edges = np.unique(np.clip([0, *edges.round(4), 2], 1e-9, 1.0001))  # A blank response scores 0.
    rows_in, loss, error = (
        _by_band(blend[rows], scores[rows] >= cut, edges, amounts)
        for amounts in (np.stack([weights, weights]), losses, errors)
    )
    sent = rows_in.asked

    low, high = np.triu_indices(len(edges))
    enough = loss.total <= loss.total[sent.argmax()] + _TOLERANCE
    best = int(np.lexsort((loss.total, np.where(enough, sent.round(9), np.inf)))[0])
    steps = (np.where(sent <= s + 1e-9, loss.total, np.inf).argmin() for s in np.arange(10) / 10)
    shown = sorted({*map(int, steps), best, int(sent.argmax())}, key=sent.__getitem__)
    sign = -1 if pool.models[model].distance else 1
    return FittedCascade(
        pool.models[model].name,
        Cascade(float(edges[low[best]]), float(edges[high[best]]), sign * cut, sign * spread),
        Band(float(sent[best]), float(error.total[best])),
        [Band(float(sent[band]), float(error.total[band])) for band in shown],
    )


class _Sums(NamedTuple):
    """For each pair of edges: an amount over the rows between them, and over all rows."""

    asked: Floats
    total: Floats


def _by_band(blend: Floats, passes: Bools, edges: Floats, amounts: Floats) -> _Sums:
    """`amounts` is (2, rows): what a row adds if it fails, and if it passes."""
    places = np.searchsorted(edges, blend, side="right")
    failed, passed, asked = (
        np.bincount(places, values, len(edges)).cumsum()
        for values in (*amounts, np.where(passes, amounts[1], amounts[0]))
    )
    low, high = np.triu_indices(len(edges))
    between = asked[high] - asked[low]
    return _Sums(between, failed[low] + between + passed[-1] - passed[high])


def _best_cut(scores: Floats, losses: Floats) -> float:
    """The cut between two scores that loses least."""
    distinct, places = np.unique(scores, return_inverse=True)
    gap = int(np.bincount(places, losses[0] - losses[1]).cumsum()[:-1].argmin())
    return float(place_cuts(distinct[gap : gap + 2][::-1])[1])
