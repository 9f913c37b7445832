"""Paired comparisons of the models, each pair on the same rows, and the model to use."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..estimation.estimate import interval
from ..estimation.posterior import PosteriorSamples
from ..objective import Objective
from ..pool import Floats
from .assess import Assessment, Merit, merit_at
from .result import Comparison, ModelResult

_MOST_ROWS = 0.8
"""A model that covers less of the file is recommended only when no other can be."""
_NAMED_RIVALS = 3
_LUCK = 0.005
"""About what the best of several single scores gains in accuracy by having been picked."""


class Choice(NamedTuple):
    recommended: str | None
    recommendation: str
    comparisons: tuple[Comparison, ...]
    order: tuple[str, ...]
    """The models that have figures, from best to worst."""


def compare(posterior: PosteriorSamples, assessments: Mapping[str, Assessment]) -> Choice:
    pool, objective = posterior.pool, posterior.objective
    results = {name: found.result for name, found in assessments.items()}
    expense = {model.name: model.expense for model in pool.models}
    standing, pairs = _paired_merits(posterior, assessments)
    order = sorted(standing, key=lambda name: (-round(standing[name], 12), expense[name]))
    comparisons = []
    for better, worse in combinations(order, 2):
        if merits := next((it for it in pairs if better in it and worse in it), None):
            high, low = merits[better], merits[worse]
            gap = interval(high.value - low.value, high.samples - low.samples, objective.confidence)
            comparisons.append(Comparison(better, worse, objective.measure, gap, gap.low > 0))

    usable = [name for name in order if results[name].exportable and not results[name].trivial]
    least = _MOST_ROWS * pool.weights.sum()
    usable = [
        name for name in usable if pool.weights.sum() - results[name].unscored >= least
    ] or usable
    if not usable:
        return Choice(None, _why_none(results), tuple(comparisons), tuple(order))
    best, rivals = usable[0], usable[1:]
    beaten = {c.worse for c in comparisons if c.better == best and c.distinguishable}
    close = [name for name in rivals if name not in beaten]
    fitted = {model.name for model in pool.models if model.fitted}
    if steadier := _errs_less(best, close, fitted, results, objective):
        words = (
            f"{steadier} is about level with {best} by {objective.measure}, and is expected to "
            "err no more often on new rows."
        )
        best = steadier
    elif not rivals:
        words = f"{best} is the only model with a usable threshold."
    elif not close:
        words = f"{best} is the best by {objective.measure}, and the labels show it clearly."
    else:
        words = _level_with(best, close, expense, objective)
    if results[best].verdict == "weak":
        words = f"Weak: even the best model agrees poorly with the labellers. {words}"
        words += f" {results[best].advice}"
    return Choice(best, words, tuple(comparisons), tuple(order))


def _paired_merits(
    posterior: PosteriorSamples, assessments: Mapping[str, Assessment]
) -> tuple[dict[str, float], list[dict[str, Merit]]]:
    """Each model's standing, and sets of merits that were counted on the same rows.

    The models that describe the whole file form one set. Each of the others forms a set with the
    best of those, on the rows that both have scored, and stands as far above or below it.
    """
    columns = {model.name: index for index, model in enumerate(posterior.pool.models)}
    judged = {name: found for name, found in assessments.items() if found.merit}
    if not judged:
        return {}, []

    def merit(name: str, weights: Floats) -> Merit:
        found, rows = judged[name], np.flatnonzero(weights)
        assert found.merit
        assert found.cut is not None
        if np.array_equal(weights, found.population.weights):
            return found.merit
        curve = posterior.curve(columns[name], rows, weights)
        samples = posterior.curve_samples(columns[name], rows, curve, [found.cut], weights)
        return merit_at(samples, found.cut, posterior.objective)

    def together(names: list[str]) -> dict[str, Merit]:
        """Empty where too few rows are shared to count on."""
        shared = ~np.isnan(posterior.pool.scores[:, [columns[n] for n in names]]).any(axis=1)
        narrowest = min((judged[name].population for name in names), key=lambda it: len(it.rows))
        weights = narrowest.weights * shared
        if not posterior.pool.counted[weights > 0].any():
            return {}
        return {name: merit(name, weights) for name in names}

    widest = max(judged, key=lambda name: len(judged[name].population.rows))
    whole = [name for name, found in judged.items() if found.population.whole]
    sets = [together(whole or [widest]) or together([widest])]
    standing = {name: found.value for name, found in sets[0].items()}
    leader = max(standing, key=standing.__getitem__)
    for name in [name for name in judged if name not in standing]:
        pair = together([leader, name])
        gap = pair[name].value - pair[leader].value if pair else -np.inf
        standing[name] = standing[leader] + gap
        sets.append(pair)
    return standing, sets


def _errs_less(
    best: str,
    close: list[str],
    fitted: set[str],
    results: Mapping[str, ModelResult],
    objective: Objective,
) -> str | None:
    """Between a fitted model and a single score that are level, the more accurate one."""
    rival = next((name for name in close if (name in fitted) != (best in fitted)), None)
    if objective.kind != "macro-f1" or rival is None or results[rival].verdict == "weak":
        return None
    ours, theirs = results[best].accuracy, results[rival].accuracy
    lead = -_LUCK if rival in fitted else _LUCK
    return rival if ours and theirs and theirs.value - ours.value > lead else None


def _level_with(
    best: str, close: list[str], expense: Mapping[str, float], objective: Objective
) -> str:
    named = close[:_NAMED_RIVALS]
    if len(close) > len(named):
        named.append(f"{len(close) - len(named)} more")
    words = (
        f"{best} looks best by {objective.measure}, "
        f"but these labels cannot tell it from {' or '.join(named)}"
    )
    cheapest = min(close, key=expense.__getitem__)
    return words + (
        f"; {cheapest} is cheaper to run." if expense[cheapest] < expense[best] else "."
    )


def _why_none(results: Mapping[str, ModelResult]) -> str:
    verdicts = {result.verdict for result in results.values()}
    if not verdicts:
        return "No model has scored the rows yet."
    if any(result.labels_needed for result in results.values()):
        return "No model can be recommended until there are more labels."
    # The advice of the model that ranks rows best is the likeliest to help.
    nearest = max(results.values(), key=lambda it: abs(it.roc_auc.value - 0.5) if it.roc_auc else 0)
    advice = nearest.advice or "Import more rows."
    if "weak" in verdicts:
        return f"Weak: no model's cut does better than treating every row alike. {advice}"
    if "needs_labels" in verdicts:
        return f"No model can be recommended on these rows. {advice}"
    if "unreachable" in verdicts:
        return f"No model reaches the target. {advice}"
    return f"No model tells matches from mismatches well enough. {advice}"
