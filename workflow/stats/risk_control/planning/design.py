"""Which models get a preregistration's alpha, and where their sequences of cuts start."""

import numpy as np

from ...metrics import Counts, cumulative
from ...objective import Objective
from ...pool import Floats, Pool
from ..proof.preregistration import Design
from ..proof.stream import END, SHARES
from .pilot import pilot_split

_LABELS_TO_CHOOSE = 20
_LEADERS = (0.75, 0.15)
"""The weights of the best model and the second. The others share the rest."""
_W = 0.5
_TRIALS = 150
_START = 0.6
"""The main sequence starts at this fraction of the rows that the likeliest cut flags."""


def choose_design(
    pool: Pool, objective: Objective, models: list[int], chance: Floats, seed: int
) -> Design:
    """`chance` is each row's chance of a match, given the labels that count so far."""
    seed, held_out = pilot_split(pool) or (seed, round(1 - END, 6))
    names = [pool.models[model].name for model in models]
    if np.count_nonzero(pool.counted) < _LABELS_TO_CHOOSE:
        return Design(seed, held_out, dict.fromkeys(names, 1.0), {})
    for blend in (model for model in models if pool.models[model].fitted):
        # The blend's score is itself such a chance, and it knows more of the texts.
        chance = np.where(np.isnan(pool.scores[:, blend]), chance, (1 - _W) * chance + _W * pool.scores[:, blend])
    matching = np.where(pool.counted, pool.labels, chance)
    prospects = {
        name: _prospect(pool, objective, model, matching)
        for name, model in zip(names, models, strict=True)
    }
    ranked = sorted(names, key=lambda name: -prospects[name][0])
    rest = (1 - sum(_LEADERS)) / max(len(names) - len(_LEADERS), 1)
    weights = dict.fromkeys(names, rest) | dict(zip(ranked, _LEADERS, strict=False))
    starts = {name: round(_START * prospects[name][1], 4) for name in names}
    return Design(seed, held_out, weights, starts if objective.kind == "precision" else {})


def _prospect(
    pool: Pool, objective: Objective, model: int, matching: Floats
) -> tuple[float, float]:
    """The most that any cut's merit times its test's power comes to, and what that cut flags."""
    from scipy.special import ndtr, ndtri

    rows = np.flatnonzero(pool.subsample & ~np.isnan(pool.scores[:, model]))
    rows = rows[np.argsort(-pool.scores[rows, model])]
    scores = -pool.scores[rows, model]
    ends = np.searchsorted(scores, scores[(SHARES * (len(rows) - 1)).astype(int)], side="right")
    passed = np.unique([0, *ends])
    matches = cumulative(matching[rows])[passed]
    counts = Counts(matches, passed - matches, objective.positive)
    flagged = passed if objective.positive == "match" else len(rows) - passed
    counts = counts.at_prevalence(objective.prevalence)
    rate = counts.precision() if objective.kind == "precision" else counts.recall()
    trials = np.minimum(END * flagged, _TRIALS) if objective.kind == "precision" else _TRIALS / 2
    # On the arcsine scale a rate's standard error is 1 / (2 sqrt(n)). The forecast errs as much.
    margin = np.arcsin(np.sqrt(rate.clip(0, 1))) - np.arcsin(np.sqrt(objective.value))
    power = ndtr((2 * np.sqrt(trials) * margin - ndtri(objective.confidence) - 0.5) / np.sqrt(2))
    value = power * counts.merit(objective)
    return float(value.max()), float(flagged[value.argmax()] / len(rows))
