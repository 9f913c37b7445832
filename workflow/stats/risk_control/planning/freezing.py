"""Fixing the blend's weights, so that later labels can test it like any other score."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...blend import BLEND
from ...blend.columns import with_fitted_models
from ...blend.fitting import fit_blend
from ...objective import Objective
from ...pool import Batch, Pool
from ..proof.preregistration import next_turn, registered
from ..proof.tested_scores import covers

LEFT_OUT = "left_out_scores"
"""The plan's key for the drawn rows that the blend was fitted on, by number. They keep their
leave-one-out scores, or the fit would hide their mistakes from the figures and from the test."""


def freeze_blend(pool: Pool, objective: Objective) -> tuple[Pool, dict[str, Any]]:
    """The pool with the blend's final scores, and the plan that stores its weights.

    A blend that an earlier test stands on stays as it is, and so keeps its certificates.
    """
    if _under_test(pool) or not (fitted := fit_blend(pool)):
        return pool, {}
    drawn = [batch.rows for batch in pool.batches if batch.kind == "drawn"]
    texts = pool.text_ids[np.concatenate([np.zeros(0, dtype=np.int64), *drawn])]
    rows = np.flatnonzero(np.isin(pool.text_ids, texts) & pool.counted & ~np.isnan(fitted.scores))
    plan = {
        BLEND: fitted.blend.to_dict(),
        LEFT_OUT: {"rows": pool.numbers[rows].tolist(), "scores": fitted.scores[rows].tolist()},
    }
    stored = Batch("drawn", rows[:0], np.zeros(0), len(pool), plan)
    frozen = with_fitted_models(replace(pool, batches=(*pool.batches, stored)), objective)
    return replace(frozen, batches=pool.batches), plan


def _under_test(pool: Pool) -> bool:
    model = [it.name for it in pool.models].index(BLEND)
    return any(
        made.names(pool, model, horizon) and covers(pool, horizon)
        for made, horizon in registered(pool)[: next_turn(pool)]
    )
