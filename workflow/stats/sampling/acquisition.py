"""How much of a batch each row deserves: an optimal design for the questions still open.

For each model, the open questions are whether another plausible cut beats today's best one, and
what the figures at that cut are. Each answer is nearly linear in the label model's weights, so
the labels that shrink its variance most can be computed: this is L-optimal design.
"""

import numpy as np

from ..label_model.model import LabelModel
from ..metrics import Counts, cumulative
from ..objective import Objective
from ..pool import Floats, Pool

_SAMPLES = 64
_NUDGE = 0.01
_ROUNDS = 6
"""More rounds pile the batch onto the few rows that the model likes best, and trust it too far."""
_FIGURES = 0.7
"""How much the figures at the cut count, against the choice of the cut."""
_EVEN = 0.2
"""The share of a batch that is spread over all rows, which is where a wrong model shows itself."""


def acquisition(
    pool: Pool, label_model: LabelModel, objective: Objective, size: int, rng: np.random.Generator
) -> Floats:
    """(unknown,). Each row's share of a batch of `size`, as a multiple of an even share."""
    sensitivity = label_model.sensitivity().astype(np.float32)
    # The chances as they are, nudged along each direction of doubt, and in plausible worlds.
    changes = np.hstack(
        [
            np.zeros_like(label_model.odds)[:, None],
            _NUDGE * sensitivity[:, None] * label_model.cov_factor,
            label_model.sample(_SAMPLES, rng)
            - label_model.chance[label_model.unknown, None].astype(np.float32),
        ]
    )
    changes *= pool.weights[label_model.unknown, None].astype(np.float32)
    questions = np.vstack(
        [
            _questions(_count(pool, label_model, model, changes, objective), objective)
            for model in pool.served(objective.model)
        ]
    )
    return (1 - _EVEN) * _design(label_model.cov_factor, sensitivity, questions, size) + _EVEN


def _count(
    pool: Pool, label_model: LabelModel, model: int, changes: Floats, objective: Objective
) -> Counts:
    """(changes, cuts). What a spread of cuts passes, after each change in the unknown rows."""
    scores = pool.scores[:, model]
    scored = ~np.isnan(scores)
    distinct, place = np.unique(-scores[scored], return_inverse=True)
    rows, matches = (
        cumulative(np.bincount(place, amount[scored]))
        for amount in (pool.weights, pool.weights * label_model.matching)
    )
    cuts = Counts(matches, rows - matches, objective.positive).even_cuts()
    order = np.argsort(-scores[label_model.unknown])
    passed = np.searchsorted(
        -scores[label_model.unknown[order]], distinct[cuts[1:] - 1], side="right"
    )
    parts = np.split(changes[order], passed)[:-1]
    changed = matches[cuts] + cumulative(np.column_stack([part.sum(axis=0) for part in parts]))
    counts = Counts(changed, rows[cuts] - changed, objective.positive)
    return counts.at_prevalence(objective.prevalence)


def _questions(counts: Counts, objective: Objective) -> Floats:
    """(questions, directions). How each answer moves with each direction of doubt."""

    def slopes(values: Floats) -> Floats:
        return np.asarray((values[1:-_SAMPLES] - values[0]).T / _NUDGE)

    merit = counts.merit(objective)
    best, rivals = merit[0].argmax(), merit[-_SAMPLES:].argmax(axis=1)
    gaps = slopes(merit[:, rivals] - merit[:, [best]]) / counts.merit_unit(objective)[0]
    # What a wrong choice costs grows with the standard deviation of the gap, not its variance.
    gaps /= np.sqrt(_SAMPLES * (np.linalg.norm(gaps, axis=1, keepdims=True) + 1e-9))
    figures = np.column_stack([counts.precision()[:, best], counts.recall()[:, best]])
    return np.vstack([gaps, _FIGURES * slopes(figures)])


def _design(cov_factor: Floats, sensitivity: Floats, questions: Floats, size: int) -> Floats:
    """The multiplicative algorithm: a row gains share by what it adds to the rest of the batch."""
    shares = np.ones_like(sensitivity)
    for _ in range(_ROUNDS):
        learnt = (cov_factor.T * (sensitivity * shares * (size / len(shares)))) @ cov_factor
        remaining = np.linalg.solve(np.eye(len(learnt)) + learnt, questions.T)
        aim = (remaining @ remaining.T).astype(np.float32)
        shares *= np.sqrt(
            (sensitivity * np.einsum("ij,ij->i", cov_factor @ aim, cov_factor)).clip(1e-20)
        )
        shares /= shares.mean()
    return shares.astype(float)
