"""Which models get a preregistration's alpha, and where their sequences of cuts start."""

from typing import NamedTuple

import numpy as np

from ...metrics import Counts, cumulative
from ...objective import Objective
from ...pool import Floats, Ints, Pool
from ..proof.preregistration import Design, Starts
from ..proof.stream import END, SHARES
from .pilot import pilot_split

_LABELS_TO_CHOOSE = 20
_LEADERS = (0.92, 0.05)
"""The weights of the best model and the second. The others share the rest."""
_BLEND_EDGE = 2.0
"""One of the blend's own inputs must look this many times better to be ranked above it."""
_TRIALS, _CORRELATION = 150, 0.8
"""The length of test that is planned for, and the correlation of misses on one question."""
_START, _FEWEST_MISSES, _LATEST_FLOOR = 0.72, 15, 0.25
"""The main sequence starts at this fraction of the rows that the likeliest cut flags. In a small
file it starts later: where a cut right at the target would have this many misses, or at this
share of the rows if that comes first."""
_LADDER = ((0.25, 0.02), (0.6, 0.06), (1, 0.92))
"""Each sequence's start, as a multiple of the main one's, and its weight."""
_PACE, _PACES = 0.55, (45, 80)
"""Half of alpha is spent by this fraction of the planned trials, within these bounds."""


class _Prospect(NamedTuple):
    """A model's likeliest cut: the one for which merit times the test's power is greatest."""

    value: float
    start: float
    trials: float


def choose_design(
    pool: Pool, objective: Objective, models: list[int], chance: Floats, seed: int
) -> Design:
    """`chance` is each row's chance of a match, given the labels that count so far."""
    seed, held_out = pilot_split(pool) or (seed, round(1 - END, 6))
    names = {pool.models[model].name: model for model in models}
    if np.count_nonzero(pool.counted) < _LABELS_TO_CHOOSE:
        # The blend, if it is among them, gets as much as all the others.
        others = max(len(names) - 1, 1)
        even = {name: others if pool.models[m].fitted else 1.0 for name, m in names.items()}
        return Design(seed, held_out, even, {})
    handicaps = dict.fromkeys(names, 1.0)
    for blend in (model for model in models if pool.models[model].fitted):
        handicaps |= dict.fromkeys(pool.blend_inputs, _BLEND_EDGE)
        chance = np.nanmean([chance, pool.scores[:, blend]], axis=0)  # Its score is a chance too.
    matching = np.where(pool.counted, pool.labels, chance)
    prospects = {name: _prospect(pool, objective, model, matching) for name, model in names.items()}
    ranked = sorted(names, key=lambda name: -prospects[name].value / handicaps[name])
    rest = (1 - sum(_LEADERS)) / max(len(names) - len(_LEADERS), 1)
    weights = dict.fromkeys(names, rest) | dict(zip(ranked, _LEADERS, strict=False))
    if objective.kind != "precision":
        return Design(seed, held_out, weights, {})
    starts = {name: _starts(prospect) for name, prospect in prospects.items()}
    pace = round(float(np.clip(_PACE * prospects[ranked[0]].trials, *_PACES)))
    return Design(seed, held_out, weights, starts, pace)


def _starts(prospect: _Prospect) -> Starts:
    return [[round(step * prospect.start, 4), weight] for step, weight in _LADDER]


def _prospect(pool: Pool, objective: Objective, model: int, matching: Floats) -> _Prospect:
    from scipy.special import ndtr, ndtri

    rows = np.flatnonzero(pool.subsample & ~np.isnan(pool.scores[:, model]))
    rows = rows[np.argsort(-pool.scores[rows, model])]
    scores = -pool.scores[rows, model]
    ends = np.searchsorted(scores, scores[(SHARES * (len(rows) - 1)).astype(int)], side="right")
    passed = np.unique([0, *ends])
    matches = cumulative(matching[rows])[passed]
    counts = Counts(matches, passed - matches, objective.positive)
    counts = counts.at_prevalence(objective.prevalence)
    flagged = passed if objective.positive == "match" else len(rows) - passed
    rate, trials = counts.recall(), np.full(len(passed), _TRIALS / 2)
    if objective.kind == "precision":
        questions = pool.question_ids[rows if objective.positive == "match" else rows[::-1]]
        rate = counts.precision()
        trials = np.array([_effective_trials(questions[:size]) for size in flagged])
    # On the arcsine scale a rate's standard error is 1 / (2 sqrt(n)). The forecast errs as much.
    margin = np.arcsin(np.sqrt(rate.clip(0, 1))) - np.arcsin(np.sqrt(objective.value))
    power = ndtr((2 * np.sqrt(trials) * margin - ndtri(objective.confidence) - 0.5) / np.sqrt(2))
    # Too few trials cannot pass, however clean they are.
    power *= np.where(objective.value**trials < (1 - objective.confidence) / 4, 1, 0.01)
    best = int(np.argmax(value := power * counts.merit(objective)))
    floor = min(_FEWEST_MISSES / -np.log(objective.value) / len(rows), _LATEST_FLOOR)
    start = max(_START * flagged[best] / len(rows), floor)
    planned = trials[np.abs(flagged - start * len(rows)).argmin()]
    return _Prospect(float(value[best]), float(start), float(planned))


def _effective_trials(questions: Ints) -> float:
    """About what a test of usual length counts among rows that answer these questions."""
    depth = min(_TRIALS / max(len(questions), 1), END)
    distinct = np.minimum(depth * np.bincount(questions), END).sum()
    return float(_CORRELATION * distinct + (1 - _CORRELATION) * depth * len(questions))
