"""Labelled rows that the recommended threshold judges wrongly."""

from ...workflow.dataset.browsing import Browser, Entry, Filter
from ...workflow.stats.calibration.result import Calibration

_SHOWN, _EXAMINED = 3, 1000


def worst_mistakes(result: Calibration, browser: Browser) -> dict[Filter, list[Entry]]:
    """The worst mistakes of each kind, every row judged by the cut that applies to it."""
    if (name := result.recommended) is None:
        return {}
    model = result.models[name]
    by_group = result.by_group and not model.pinned
    own = {group: found.threshold for group, found in model.groups.items() if by_group}

    def worst(kind: Filter) -> list[Entry]:
        found: dict[str, Entry] = {}
        for cut in dict.fromkeys([model.threshold, *own.values()]):
            for entry in browser.entries(browser.find(kind, name, cut)[:_EXAMINED]):
                if own.get(entry.row.group or "", model.threshold) == cut:
                    found.setdefault(entry.row.key, entry)
        closest_first = (kind == "wrongly_passed") == (model.operator == ">=")
        return sorted(found.values(), key=lambda e: e.scores[name], reverse=closest_first)[:_SHOWN]

    return {"wrongly_passed": worst("wrongly_passed"), "wrongly_failed": worst("wrongly_failed")}
