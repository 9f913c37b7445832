"""Models against each other on the same labels, and the one to use."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from ..estimation.posterior import interval
from ..objective import Objective
from ..pool import Pool
from .assess import Assessment
from .result import Comparison


class Choice(NamedTuple):
    recommended: str | None
    recommendation: str
    comparisons: tuple[Comparison, ...]


def compare(pool: Pool, assessments: Mapping[str, Assessment], objective: Objective) -> Choice:
    expense = {model.name: model.expense for model in pool.models}
    merits = {name: found.merit for name, found in assessments.items() if found.merit}
    results = {name: assessments[name].result for name in merits}
    usable = {name for name, result in results.items() if result.exportable and not result.trivial}
    ranking = sorted(merits, key=lambda name: (-round(merits[name][0], 12), expense[name]))
    comparisons = []
    for better, worse in combinations(ranking, 2):
        (high, highs), (low, lows) = merits[better], merits[worse]
        gap = interval(high - low, highs - lows, objective.confidence)
        comparisons.append(Comparison(better, worse, objective.measure, gap, gap.low > 0))

    best = next((name for name in ranking if name in usable), None)
    if best is None:
        return Choice(None, _why_none(assessments), tuple(comparisons))
    rivals = [c for c in comparisons if c.better == best and c.worse in usable]
    close = [c.worse for c in rivals if not c.distinguishable]
    cheaper = [name for name in close if expense[name] < expense[best]]
    if not rivals:
        words = f"{best} is the only model with a usable threshold."
    elif not close:
        words = f"{best} is the best by {objective.measure}, and the labels show it clearly."
    else:
        words = (
            f"{best} looks best by {objective.measure}, "
            f"but these labels cannot tell it from {' or '.join(close)}"
        )
        words += f"; {min(cheaper, key=expense.__getitem__)} is cheaper to run." if cheaper else "."
    return Choice(best, words, tuple(comparisons))


def _why_none(assessments: Mapping[str, Assessment]) -> str:
    verdicts = {found.result.verdict for found in assessments.values()}
    if not verdicts:
        return "No model has scored the rows yet."
    if "needs_labels" in verdicts:
        return "No model can be recommended until there are more labels."
    if "unreachable" in verdicts:
        return "No model reaches the target: lower it, or try another model."
    return "No model tells matches from mismatches well enough: try another kind of score."
