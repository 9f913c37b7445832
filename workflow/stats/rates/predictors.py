"""What a text's label is predicted from: the blend's inputs, every other score, and the group."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..blend.fitting import fit_blend
from ..blend.model import LENGTH
from ..pool import COMPLETE, Bools, Floats, Ints, Pool

MAIN_GROUPS = 40
"""So many of the largest groups get a term of their own."""
_GIVEN = 3
"""The least `PoolModel.expense` of an imported or paid model, which may be a good judge."""


class DesignMatrix(NamedTuple):
    offset: Floats
    """The prior log odds."""
    columns: Floats
    """Their weights are standard normal a priori."""
    unscored: Bools
    """The rows that lack the score of a model that has scored a uniform sample."""
    general: Bools
    """The columns that owe nothing to such a model."""


def design_matrix(pool: Pool, rows: Ints) -> DesignMatrix:
    prior = fit_blend(replace(pool, batches=()))
    terms = prior.blend.terms if prior else {}
    scores = {
        model.name: pool.scores[rows, place]
        for place, model in enumerate(pool.models)
        if not model.fitted and (model.name not in terms or model.expense >= _GIVEN)
    }
    terms = {name: term for name, term in terms.items() if name not in scores}
    inputs = [
        term._replace(weight=1 / term.spread).push(pool.blend_inputs[name][rows])
        for name, term in terms.items()
    ]
    values = np.reshape([*inputs, *scores.values()], (-1, len(rows))).T
    partial = _scored_on_a_sample(pool)
    general = np.array([not f"{name}/".startswith(partial) for name in (*terms, *scores)], bool)
    values[:, general] = _as_if_not_drawn(pool, rows, values[:, general])
    blended, others = np.nan_to_num(values[:, : len(terms)]), _standardised(values[:, len(terms) :])

    odds = blended @ [term.weight * term.spread for term in terms.values()]
    odds += 1.5 * others.sum(axis=1) / max(len(scores), 1)
    spreads = [0.25 if name.startswith("words/") else 0.45 for name in terms]
    sizes = np.bincount(pool.groups[pool.groups >= 0])
    groups = pool.groups[rows, None] == np.argsort(-sizes, kind="stable")[:MAIN_GROUPS]
    columns = [
        blended * spreads,
        others * 1.2 / np.sqrt(max(len(scores), 1)),
        0.6 * odds[:, None],
        np.full((len(rows), 1), 2.0),
        0.5 * groups,
    ]
    blank = pool.blend_inputs[LENGTH][rows] == 0 if prior else False
    return DesignMatrix(
        offset=0.5 + odds - 4 * blank,
        columns=np.hstack(columns),
        unscored=np.isnan(values[:, ~general].sum(axis=1)),
        general=np.concatenate([general, [False], np.ones(1 + groups.shape[1], dtype=bool)]),
    )


def _scored_on_a_sample(pool: Pool) -> tuple[str, ...]:
    """Such models' names, each with the slash that leads to its further outputs."""
    scored = pool.weights @ ~np.isnan(pool.scores) / pool.weights.sum()
    return tuple(
        f"{model.name}/"
        for place, model in enumerate(pool.models)
        if not model.fitted and scored[place] < COMPLETE and pool.population(place).whole
    )


def _as_if_not_drawn(pool: Pool, rows: Ints, values: Floats) -> Floats:
    """Hides the scores that a row has only because it was drawn.

    With them, the labelled rows' errors would not be like the others'. A drawn row keeps a score
    if the nearest undrawn row of its group has one, in the order in which slow models score.
    """
    keys = pool.numbers if pool.sample_keys is None else pool.sample_keys
    order = np.lexsort((keys[rows], pool.groups[rows]))
    drawn, groups = pool.chosen[rows[order]], pool.groups[rows[order]]
    if drawn.all():
        return values
    places, undrawn = np.flatnonzero(drawn), np.flatnonzero(~drawn)
    after = np.searchsorted(undrawn, places)
    later, earlier = undrawn.take(after, mode="clip"), undrawn.take(after - 1, mode="clip")
    nearest = np.where(groups[later] == groups[places], later, earlier)
    hidden = np.isnan(values[order[nearest]])
    values[order[places]] = np.where(hidden, np.nan, values[order[places]])
    return values


def _standardised(columns: Floats) -> Floats:
    """Mean 0 and variance 1, with outliers clipped, and missing values at the mean."""
    present = np.isfinite(columns)
    counts = np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, columns - np.where(present, columns, 0).sum(axis=0) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / counts)
    return np.asarray(centred / np.where(spread > 1e-9, spread, 1)).clip(-3, 3)
