"""Choose the next rows to label."""

import numpy as np

from ..label_model.model import fit_label_model
from ..objective import Objective
from ..pool import COMPLETE, Batch, Bools, Floats, Ints, Pool
from ..rates.draw import draw_for_systems
from ..risk_control.planning.draw import draw_for_target
from ..sampling_design import pivotal_sample, rate, spread_sample
from .acquisition import acquisition

_SHORTLIST = 300
_CHOICE = 4


def draw(pool: Pool, objective: Objective, size: int, seed: int) -> Batch:
    """`size` rows that nobody has been asked about, or all that are left, in a shuffled order.

    Rows whose label does not count yet are drawn at the same rate. They cost nothing, and come
    on top of `size`.
    """
    rng = np.random.default_rng([seed % 2**64, len(pool.batches)])
    if size < 1 or not _drawable(pool).any():
        return Batch("drawn", np.zeros(0, dtype=np.int64), np.zeros(0), len(pool))
    if objective.question != "threshold":
        return draw_for_systems(pool, objective, size, rng)
    if objective.guaranteed:
        return draw_for_target(pool, objective, size, rng, fit_label_model(pool, steer=True).chance)
    return _draw_for_thresholds(pool, objective, size, rng)


def _drawable(pool: Pool) -> Bools:
    return pool.askable | (~pool.chosen & (pool.labels >= 0))


def _draw_for_thresholds(
    pool: Pool, objective: Objective, size: int, rng: np.random.Generator
) -> Batch:
    label_model = fit_label_model(pool, steer=True)
    served = pool.served(objective.model)
    served = [model for model in served if pool.population(model).whole] or served
    covered = _covered(pool, served, size)
    rows = np.flatnonzero(_drawable(pool) & covered)
    # One row stands for all those with the same texts, and is worth them all.
    rows = rows[np.unique(pool.text_ids[rows], return_index=True)[1]]
    rows = rows[np.argsort(label_model.chance[rows], kind="stable")]
    shares = acquisition(pool, label_model, objective, served, size, rng)
    value = np.bincount(pool.text_ids[label_model.unknown], shares)[pool.text_ids[rows]].astype(
        float
    )
    asked = pool.askable[rows]
    probabilities = np.minimum(value * rate(value[asked], size), 1)
    taken = np.concatenate(
        [
            np.flatnonzero(part)[_diverse(pool, rows[part], probabilities[part], rng)]
            for part in (asked, ~asked)
        ]
    )
    rng.shuffle(taken)
    # The probabilities are conditional on being covered, of which each sampled row had this chance.
    reached = covered[pool.subsample & pool.askable]
    plan = {} if reached.all() else {"covered": float(reached.mean())}
    return Batch("drawn", rows[taken], probabilities[taken], len(pool), plan)


def _covered(pool: Pool, models: list[int], size: int) -> Bools:
    """The rows on which a label serves every model, including those that scored only a sample.

    A model is passed over if its rows would leave the batch too little choice. The samples of
    small groups are always included.
    """
    covered = np.ones(len(pool), dtype=bool)
    askable = pool.askable & pool.subsample
    for scored in sorted(~np.isnan(pool.scores[:, models].T), key=lambda rows: -rows.sum()):
        left = np.count_nonzero(np.bincount(pool.text_ids[covered & scored & askable]))
        if scored.mean() < COMPLETE and left >= _CHOICE * size:
            covered &= scored
    return covered | ~pool.subsample


def _diverse(pool: Pool, rows: Ints, probabilities: Floats, rng: np.random.Generator) -> Ints:
    """Positions in `rows`, which are in order of their chance of a match.

    A shortlist spreads evenly along that order. The sample taken from it also avoids repeating a
    topic, a group or a pattern of scores.
    """
    size = round(probabilities.sum())
    if not 0 < size < _SHORTLIST:
        return spread_sample(probabilities, rng)
    listed = np.minimum(probabilities * rate(probabilities, _SHORTLIST), 1)
    shortlist = spread_sample(listed, rng)
    rows = rows[shortlist]
    ranks = pool.scores[rows].argsort(axis=0).argsort(axis=0) / len(rows)
    topics = pool.topics.take(pool.text_ids[rows], axis=0, mode="clip").astype(float)
    along = np.arange(len(rows)) / len(rows)
    distances = (
        4 * abs(along[:, None] - along)
        + sum(abs(rank[:, None] - rank) for rank in ranks.T) * 2 / len(pool.models)
        - 4 * topics @ topics.T
        + 2 * (pool.groups[rows, None] != pool.groups[rows])
    )
    return shortlist[pivotal_sample((probabilities / listed)[shortlist], distances, rng)]
