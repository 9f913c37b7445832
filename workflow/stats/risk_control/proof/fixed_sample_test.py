"""The cuts that wholly labelled files certify, or labels that were declared a uniform sample.

These labels may have been studied before the target, the class and the model were chosen. So
alpha is divided among all of those, and each cut gets an exact binomial bound (Clopper and
Pearson 1934), which holds for every target at once.
"""

from typing import NamedTuple

import numpy as np

from ...holdout import fitting_rows
from ...objective import Objective
from ...pool import Bools, Pool
from . import alpha_budget, tested_scores
from .binomial import highest_rate, tail
from .preregistration import registered
from .prevalence import reweighted, target_in_file
from .stream import END, Stream
from .tested_scores import BLEND


class ScoreRecord(NamedTuple):
    """Scores that have been seen beside these labels, and so have had their share of alpha.

    A workspace keeps these for good, so a model that is forgotten does not free its share.
    """

    files: int
    """How many labelled files and uniform samples there were."""
    last_row: int
    checksum: int
    unscored: str


def with_new_scores(
    pool: Pool, objective: Objective, tested: tuple[ScoreRecord, ...]
) -> tuple[ScoreRecord, ...]:
    """`tested`, followed by the pool's scores that it lacks."""
    if _sample(pool) is None:
        return tested
    models = [m for m in pool.served(None) if _testable(pool, objective, m)]
    # The blend comes last in a pool, but is the likeliest to be used.
    blend_place = alpha_budget.FAVOURED_MODELS - 0.5
    for model in sorted(models, key=lambda m: min(m, blend_place) if pool.models[m].fitted else m):
        if _turn(pool, model, tested) is None:
            new = ScoreRecord(
                _files(pool), int(pool.numbers[-1]), *tested_scores.record(pool, model)
            )
            tested += (new,)
    return tested


def fixed_sample_test(
    pool: Pool, objective: Objective, model: int, tested: tuple[ScoreRecord, ...]
) -> tuple[Stream, Bools] | None:
    """The labelled rows as a stream, and which of its cuts they certify."""
    if not (sample := _sample(pool)) or not _testable(pool, objective, model):
        return None
    found = _turn(pool, model, tested) or _turn(
        pool, model, with_new_scores(pool, objective, tested)
    )
    if found is None:
        return None
    (members, horizon), (turn, unscored) = sample, found
    if pool.models[model].fitted:
        members &= ~fitting_rows(pool)
    stream = Stream(
        pool,
        objective,
        model,
        seed=0,
        horizon=horizon,
        members=members,
        seen=np.zeros_like(members),
        unscored=unscored,
        questions=pool.question_ids,
    )
    shares = (it.preregistration.census for it in registered(pool))
    alpha = (1 - objective.confidence) * next(shares, alpha_budget.fixed_sample_share(True))
    alpha *= alpha_budget.fixed_sample_test_share(objective.positive, _files(pool), turn)
    rows, target = len(stream.order), objective.value
    if reweighted(objective):
        alpha /= 2
        negatives = stream.negative[stream.order].sum()
        target = target_in_file(objective, float(highest_rate(rows - negatives, negatives, alpha)))

    # A small sample cannot tell close cuts apart, and each one tested costs it power.
    cuts = np.unique(stream.cuts[:: -int(np.clip(100 / np.sqrt(rows + 1), 1, 8))])
    hits, misses, effective = (counts[:, 0] for counts in stream.evidence(np.array([END])))
    p_values = np.maximum(
        tail(hits, misses, target), tail(hits * effective, misses * effective, target)
    )
    return stream, np.isin(stream.cuts, cuts) & (p_values <= alpha / len(cuts))


def _testable(pool: Pool, objective: Objective, model: int) -> bool:
    """Of the fitted models, only a blend that was fitted on `fitting_rows` alone."""
    if not pool.models[model].fitted:
        return True
    frozen = any(BLEND in batch.plan for batch in pool.batches)
    return pool.models[model].name == BLEND and objective.guaranteed and not frozen


def _turn(pool: Pool, model: int, tested: tuple[ScoreRecord, ...]) -> tuple[int, Bools] | None:
    """The place of the model's scores among those tested, and the rows that they lacked then."""
    for turn, record in enumerate(it for it in tested if it.files == _files(pool)):
        horizon = int(np.searchsorted(pool.numbers, record.last_row, side="right"))
        unscored = tested_scores.unpacked(pool, record.unscored)
        same = record.checksum == tested_scores.checksum(pool, model, horizon, unscored)
        if same and tested_scores.mostly_tested(pool, model, unscored):
            return turn, unscored
    return None


def _files(pool: Pool) -> int:
    return sum(batch.kind != "drawn" for batch in pool.batches)


def _sample(pool: Pool) -> tuple[Bools, int] | None:
    """The rows to count and their horizon. Blanks among them count against the target."""
    ends = [batch.horizon for batch in pool.batches if batch.kind == "whole"]
    if ends and tested_scores.covers(pool, max(ends)) and pool.counted[: max(ends)].mean() > 0.5:
        return np.ones(len(pool), dtype=bool), max(ends)
    declared = [
        batch
        for batch in pool.batches
        if batch.kind == "random" and tested_scores.covers(pool, batch.horizon)
    ]
    if not declared:
        return None
    members = np.zeros(len(pool), dtype=bool)
    members[np.concatenate([batch.rows for batch in declared])] = True
    return members, declared[0].horizon
