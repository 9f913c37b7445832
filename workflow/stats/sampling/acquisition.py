"""Each row's share of the next batch, by Bayesian L-optimal design (Chaloner and Verdinelli 1995).

Two things about each model are uncertain: whether another plausible cut beats today's best, and
the figures at that cut. Both are nearly linear in the label model's weights, so the labels that
shrink their variance most can be computed.
"""

import numpy as np

from ..label_model.model import LabelModel
from ..metrics import Counts, cumulative, share
from ..objective import Objective
from ..pool import Floats, Ints, Pool

_SAMPLES = 64
_STEP = 0.01
"""Of the finite differences, in posterior standard deviations."""
_ROUNDS = 6
"""More rounds pile the batch onto the few rows that the model likes best, and trust it too far."""
_FIGURES = 0.7
"""How much the figures at the cut count, against the choice of the cut."""
_EVEN = 0.2
"""The share of a batch that is spread over all rows, which is where a wrong model shows itself."""
_GROUP_FLOOR, _SMALLEST_GROUP = 0.4, 20
"""A group of that many rows gets about this much of an equal share of the batch, or more."""
_MAX_MODELS = 8
_BOUNDARY = 0.3
"""How much the accuracy of a fitted model counts, against the cuts of all the models together."""


def acquisition(
    pool: Pool,
    label_model: LabelModel,
    objective: Objective,
    models: list[int],
    size: int,
    rng: np.random.Generator,
) -> Floats:
    """(unknown,). Each row's share of a batch of `size`, as a multiple of an even share."""
    sensitivity = label_model.sensitivity().astype(np.float32)
    # Changes in the rows' chances: none, a step along each posterior direction, and samples.
    unchanged = np.zeros_like(label_model.odds)[:, None]
    changes = np.hstack(
        [
            unchanged,
            _STEP * sensitivity[:, None] * label_model.cov_factor,
            label_model.sample(_SAMPLES, rng)
            - label_model.chance[label_model.unknown, None].astype(np.float32),
        ]
    )
    if len(models) > _MAX_MODELS:
        counts = (_count(pool, label_model, model, unchanged, objective) for model in models)
        merits = np.array([found.merit(objective).max() for found in counts])
        models = [models[i] for i in np.argsort(-merits, kind="stable")[:_MAX_MODELS]]
    gradients = np.vstack(
        [_gradients(_count(pool, label_model, m, changes, objective), objective) for m in models]
    )
    if any(pool.models[model].fitted for model in models):
        gradients = np.vstack(
            [gradients, (_BOUNDARY * len(models)) ** 0.5 * _boundary(pool, label_model, objective)]
        )
    shares = (1 - _EVEN) * _design(label_model.cov_factor, sensitivity, gradients, size) + _EVEN
    return _fair_to_groups(shares, pool.groups[label_model.unknown])


def _fair_to_groups(shares: Floats, groups: Ints) -> Floats:
    """Raise the shares of small groups, whose own figures would otherwise rest on no label."""
    sizes, totals = np.bincount(groups + 1), np.bincount(groups + 1, shares)
    least = _GROUP_FLOOR * len(shares) / np.count_nonzero(sizes)
    factors = np.where(
        sizes >= _SMALLEST_GROUP, np.maximum(share(least, totals.astype(float)), 1), 1
    )
    raised = shares * factors[groups + 1]
    return np.asarray(raised / raised.mean())


def _count(
    pool: Pool, label_model: LabelModel, model: int, changes: Floats, objective: Objective
) -> Counts:
    """(changes, cuts). What a spread of cuts passes, after each change in the unknown rows."""
    scored, weights, _ = pool.population(model)
    scores, unknown = pool.scores[:, model], label_model.unknown
    distinct, place = np.unique(-scores[scored], return_inverse=True)
    rows, matches = (
        cumulative(np.bincount(place, amount[scored]))
        for amount in (weights, weights * label_model.matching)
    )
    cuts = Counts(matches, rows - matches, objective.positive).even_cuts()
    order = np.argsort(-scores[unknown])
    passed = np.searchsorted(-scores[unknown[order]], distinct[cuts[1:] - 1], side="right")
    masses = weights[unknown].astype(np.float32)
    between = np.column_stack(
        [masses[part] @ changes[part] for part in np.split(order, passed)[:-1]]
    )
    changed = matches[cuts] + cumulative(between)
    counts = Counts(changed, rows[cuts] - changed, objective.positive)
    return counts.at_prevalence(objective.prevalence)


def _gradients(counts: Counts, objective: Objective) -> Floats:
    """(quantities, d). How each uncertain quantity moves along each posterior direction."""

    def slopes(values: Floats) -> Floats:
        return np.asarray((values[1:-_SAMPLES] - values[0]).T / _STEP)

    merit = counts.merit(objective)
    best, rivals = merit[0].argmax(), merit[-_SAMPLES:].argmax(axis=1)
    gaps = slopes(merit[:, rivals] - merit[:, [best]]) / counts.merit_unit(objective)[0]
    # What a wrong choice costs grows with the standard deviation of the gap, not its variance.
    gaps /= np.sqrt(_SAMPLES * (np.linalg.norm(gaps, axis=1, keepdims=True) + 1e-9))
    figures = np.column_stack([counts.precision()[:, best], counts.recall()[:, best]])
    return np.vstack([gaps, _FIGURES * slopes(figures)])


def _boundary(pool: Pool, label_model: LabelModel, objective: Objective) -> Floats:
    """(d, d). Gradients whose variance is about the accuracy that an imperfect fit loses.

    That loss comes from the rows whose log odds may lie on the other side of the best cut.
    """
    order = np.argsort(-label_model.chance)
    chance, mass = label_model.chance[order], pool.weights[order]
    counts = Counts(cumulative(mass * chance), cumulative(mass * (1 - chance)), objective.positive)
    best = counts.at_prevalence(objective.prevalence).merit(objective)[1:].argmax()
    cut = chance[best].clip(1e-3, 1 - 1e-3)
    margins = label_model.odds - np.log(cut / (1 - cut))
    cov_factor, weights = label_model.cov_factor, pool.weights[label_model.unknown]
    spread = np.sqrt(np.einsum("ij,ij->i", cov_factor, cov_factor)) + 1e-6
    density = np.exp(-0.5 * np.minimum((margins / spread) ** 2, 50)) / spread
    loss = (
        cov_factor.T * (0.1 * density * weights / weights.sum()).astype(np.float32)
    ) @ cov_factor
    values, directions = np.linalg.eigh(loss)
    return np.asarray((directions * np.sqrt(values.clip(0))).T)


def _design(cov_factor: Floats, sensitivity: Floats, gradients: Floats, size: int) -> Floats:
    """The multiplicative algorithm (Silvey, Titterington and Torsney 1978).

    In each round, a row gains share by what it adds to the rest of the batch.
    """
    shares = np.ones_like(sensitivity)
    for _ in range(_ROUNDS):
        learnt = (cov_factor.T * (sensitivity * shares * (size / len(shares)))) @ cov_factor
        remaining = np.linalg.solve(np.eye(len(learnt)) + learnt, gradients.T)
        aim = (remaining @ remaining.T).astype(np.float32)
        shares *= np.sqrt(
            (sensitivity * np.einsum("ij,ij->i", cov_factor @ aim, cov_factor)).clip(1e-20)
        )
        shares /= shares.mean()
    return shares.astype(float)
