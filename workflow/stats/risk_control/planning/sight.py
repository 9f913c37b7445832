"""Whether a proof of a target is in sight, by the posterior predictive power of its test."""

from dataclasses import replace

import numpy as np

from ...metrics import Counts
from ...objective import Objective
from ...pool import Pool
from ..proof.binomial import tail

_LABELS_TO_TELL = 40
_PATIENCE = 400
"""A proof is in sight if it may come within this many more labels."""
_IN_SIGHT, _LIKELY = 0.15, 0.7
_USEFUL_RECALL = 0.05
_READABLE = 0.85
"""About the share of the rows that a test does not hold out."""
_LADDER = (0.99, 0.98, 0.97, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5)


def proof_in_sight(samples: Counts, objective: Objective, pool: Pool) -> bool:
    """`samples` are (posterior samples, cuts) of one model. Few labels give it the benefit."""
    if len(np.unique(pool.text_ids[pool.counted])) < _LABELS_TO_TELL:
        return True
    return chance_of_proof(samples, objective.tested, pool) >= _IN_SIGHT


def nearer_target(samples: Counts, objective: Objective, pool: Pool) -> Objective | None:
    """The strictest round target that is likely to be proven, and that asks for something."""
    target = objective.tested
    counts = replace(samples, positive=target.positive)
    everything = -1 if target.positive == "match" else 0
    floor = counts.precision()[:, everything].mean() if target.kind == "precision" else 0
    for value in (it for it in _LADDER if floor < it < target.value):
        if chance_of_proof(samples, replace(target, value=value), pool) >= _LIKELY:
            flipped = objective.kind == "false-pass"
            return replace(objective, value=round(1 - value, 2) if flipped else value)
    return None


def chance_of_proof(samples: Counts, target: Objective, pool: Pool) -> float:
    """The share of the samples in which some useful cut would pass a test of the size ahead."""
    counts = replace(samples, positive=target.positive)
    passing = counts.pass_rate().mean(axis=0)
    flagged = passing if target.positive == "match" else 1 - passing
    labels = np.count_nonzero(pool.counted) + _PATIENCE
    if target.kind == "precision":
        rates, reach = counts.precision(), flagged
        useful = counts.recall() >= _USEFUL_RECALL
    else:
        rates, reach = counts.recall(), counts.precision().mean(axis=0)[flagged.argmax()]
        useful = np.broadcast_to(flagged < 1 - _USEFUL_RECALL, rates.shape)
    # The questions that have at least one trial, were trials spread over them at random.
    answers = np.bincount(pool.question_ids[pool.subsample])
    sizes, questions = np.unique(answers[answers > 0], return_counts=True)
    available = (1 - (1 - np.reshape(reach, (-1, 1))) ** sizes) @ questions
    trials = np.minimum(_READABLE * available, labels)
    misses = trials * (1 - rates)
    passes = tail(trials - misses, misses, target.value) <= (1 - target.confidence) / 3
    return float((passes & useful).any(axis=1).mean())
