"""How thresholds, verdicts and rates moved over the stored calibrations."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...db import calibrations
from ...db.store import Store
from ..stats.calibration.result import Verdict
from ..stats.curve import Operator
from ..stats.estimation.estimate import Estimate
from ..stats.rates.result import ComparisonVerdict


@dataclass(frozen=True)
class ModelState:
    threshold: float | None
    operator: Operator
    verdict: Verdict
    pinned: bool


@dataclass(frozen=True)
class HistoryEntry:
    """One calibration, with the figures that it gave at the time."""

    at: str
    """ISO 8601, in UTC."""
    objective: str
    rows: int
    labels: int
    recommended: str | None
    settled: bool
    models: dict[str, ModelState]
    overall: Estimate | None
    """The share of right answers. None while no label counted."""
    groups: dict[str, Estimate]
    difference: Estimate | None = None
    comparison: ComparisonVerdict | None = None
    """These two are given under the objective `compare:A,B`."""


@dataclass(frozen=True)
class History:
    entries: tuple[HistoryEntry, ...]
    """Oldest first."""

    def to_dict(self) -> dict[str, Any]:
        """The history as plain data, ready for JSON."""
        return {"entries": [asdict(entry) for entry in self.entries]}


def read_history(store: Store) -> History:
    """A calibration that gave the same as the one before it is left out."""
    entries: list[HistoryEntry] = []
    for stored in calibrations.stream(store):
        entry = _entry(stored.created_at, stored.result)
        repeated = entries and replace(entries[-1], at=entry.at) == entry
        if not repeated and not _is_hypothetical(stored.inputs):
            entries.append(entry)
    return History(tuple(entries))


def _is_hypothetical(inputs: str) -> bool:
    """Whether it was made for another prevalence than the objective's, which moves its cuts.

    The options of one run follow the workspace's state, as a list that ends with the prevalence.
    """
    options = inputs[json.JSONDecoder().raw_decode(inputs)[1] :]
    return bool(options) and json.loads(options)[-1] is not None


def _entry(at: str, result: dict[str, Any]) -> HistoryEntry:
    systems = result.get("systems") or _rates_of_models(result)
    labelled = result["match_rate"] is not None
    return HistoryEntry(
        at=at,
        objective=result["objective"],
        rows=result["rows"],
        labels=result["labels"],
        recommended=result["recommended"],
        settled=result["settled"],
        models={
            name: ModelState(m["threshold"], m["operator"], m["verdict"], m["pinned"])
            for name, m in result["models"].items()
        },
        overall=_estimate(systems["overall"]) if labelled else None,
        groups={name: _estimate(rate) for name, rate in systems["groups"].items() if labelled},
        difference=_estimate(systems["difference"]) if systems.get("difference") else None,
        comparison=systems.get("verdict"),
    )


def _rates_of_models(result: dict[str, Any]) -> dict[str, Any]:
    """Calibrations stored by release 0.1 have each group's match rate under every model."""
    fullest = min(result["models"].values(), key=lambda m: (not m["groups"], m["unscored"]))
    groups = {name: group["match_rate"] for name, group in fullest["groups"].items()}
    return {"overall": result["match_rate"], "groups": groups}


def _estimate(figure: dict[str, Any]) -> Estimate:
    return Estimate(figure["value"], figure["low"], figure["high"])
