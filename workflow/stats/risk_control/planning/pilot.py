"""The first labels under a target, which fit the blend and choose the models to test.

They are drawn among the questions that the coming test holds out, so that they can be chosen as
adaptively as one likes and cost that test nothing but themselves.
"""

import numpy as np

from ...holdout import held_out
from ...objective import Objective
from ...pool import Batch, Floats, Ints, Pool
from ...sampling_design import rate, spread_sample
from ..proof.preregistration import registered
from ..proof.tested_scores import BLEND

PLAN_KEY = "pilot"
_ENOUGH, _MOST = 40, 80
"""A pilot ends once it has this many labels, or when another batch would take it past the most."""
_ROWS, _SHARES = 75, np.geomspace(0.05, 0.3, 20).round(3).tolist()
"""The least of these shares of the questions is held out that has this many rows to ask about."""
_RELATED = 0.15
"""The least correlation of some score with some feature of the texts for a blend to be tried."""


def pilot_split(pool: Pool) -> tuple[int, float] | None:
    """The seed and held-out share of the pilot that the first preregistration is to use."""
    plans = [batch.plan[PLAN_KEY] for batch in pool.batches if PLAN_KEY in batch.plan]
    return (plans[0]["seed"], plans[0]["held_out"]) if plans and not registered(pool) else None


def pilot_labels_left(pool: Pool, objective: Objective) -> int:
    if registered(pool) or not blend_is_candidate(pool, objective):
        return 0
    return max(_ENOUGH - len(np.unique(pool.text_ids[pool.counted])), 0)


def blend_is_candidate(pool: Pool, objective: Objective) -> bool:
    """Whether the blend is named, or else has texts that bear on the scores. No label has a say."""
    served = pool.served(objective.model)
    if not any(pool.models[m].fitted and pool.models[m].name == BLEND for m in served):
        return False
    others = [model for model in served if not pool.models[model].fitted]
    if not others or not pool.blend_inputs:
        return True
    rows = np.flatnonzero(pool.subsample)
    inputs = _standardised(np.column_stack([it[rows] for it in pool.blend_inputs.values()]))
    correlations = _standardised(pool.scores[rows][:, others]).T @ inputs / len(rows)
    return bool(np.abs(correlations).max() > max(_RELATED, 3.5 / np.sqrt(len(rows))))


def draw_pilot(
    pool: Pool, objective: Objective, size: int, rng: np.random.Generator, chance: Floats
) -> Batch | None:
    """A batch of `size` held-out rows, or None when it is time to preregister instead."""
    asked = sum(len(batch.rows) for batch in pool.batches if PLAN_KEY in batch.plan)
    if not pilot_labels_left(pool, objective) or asked + size > _MOST:
        return None
    scored = ~np.isnan(pool.scores[:, pool.served(BLEND)[0]])

    def askable(seed: int, share: float) -> Ints:
        rows = np.flatnonzero(held_out(pool, seed, share) & pool.subsample & pool.askable & scored)
        return rows[np.unique(pool.text_ids[rows], return_index=True)[1]]

    if not (split := pilot_split(pool)):
        seed = int(rng.integers(1, 2**53))
        enough = (it for it in _SHARES if len(askable(seed, it)) >= max(_ROWS, size))
        split = seed, next(enough, _SHARES[-1])
    (seed, share), rows = split, askable(*split)
    if len(rows) < size:
        return None
    rows = rows[np.argsort(chance[rows], kind="stable")]
    value = chance[rows] * (1 - chance[rows]) + 0.02
    if objective.kind == "precision":  # What matters is the order of the likely positives.
        value *= 0.1 + (chance[rows] if objective.positive == "match" else 1 - chance[rows])
    probabilities = np.minimum(value * rate(value, size), 1)
    taken = rng.permutation(spread_sample(probabilities, rng))
    plan = {
        PLAN_KEY: {"seed": seed, "held_out": share},
        "covered": float(scored[pool.subsample].mean()),
    }
    return Batch("drawn", rows[taken], share * probabilities[taken], len(pool), plan)


def _standardised(columns: Floats) -> Floats:
    """Missing values become 0, which is the mean."""
    masked = np.ma.masked_invalid(columns.astype(float))
    return np.asarray(((masked - masked.mean(axis=0)) / masked.std(axis=0)).filled(0))
