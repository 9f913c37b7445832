"""What a new file's scores say about the thresholds, in figures and in words."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ..runtime.drift import Drift

_WEAK_GAP = 0.15

_ON_DRIFT = (
    "The calibrated error rates may not hold for these responses. Import the file, label a fresh "
    "batch (cutline import, sample, push, pull) and export again, with --by-group if the "
    "answering model is what changed."
)


@dataclass(frozen=True)
class ModelFindings:
    scored: int
    unscored: int
    passed: int
    pass_rate: float
    """The plain share of scored rows that pass. The calibration's error rates do not carry over
    to another answering model, so they are not used to correct it."""
    provisional: bool
    drifted: bool
    drift: Drift | None
    """Of the rows under the common cut."""
    groups: dict[str, Drift]
    """Of the groups that have a cut of their own."""


@dataclass(frozen=True)
class Findings:
    rows: int
    models: dict[str, ModelFindings]
    """The first is the one that decides."""
    changed: dict[str, str]
    """Models that are no longer the ones calibrated, each with what to do."""
    notes: list[str]

    @property
    def drifted(self) -> bool:
        return any(model.drifted for model in self.models.values())

    @property
    def ok(self) -> bool:
        return not (self.drifted or self.changed)

    def summary(self) -> list[str]:
        lines = [line for name, model in self.models.items() for line in _describe(name, model)]
        return [*lines, *self.notes, *self.changed.values(), *([_ON_DRIFT] if self.drifted else [])]

    def to_dict(self) -> dict[str, Any]:
        first = next(iter(self.models), None)
        return {
            "ok": self.ok,
            "drifted": self.drifted,
            "model": first,
            "pass_rate": None if first is None else self.models[first].pass_rate,
            **asdict(self),
            "advice": [*self.changed.values(), *([_ON_DRIFT] if self.drifted else [])],
        }


def _describe(name: str, model: ModelFindings) -> Iterator[str]:
    yield (
        f"{name}: {model.passed:,} of {model.scored:,} pass, a pass rate of {model.pass_rate:.1%}."
        + (
            f" Rows with no score, and so no decision: {model.unscored:,}."
            if model.unscored
            else ""
        )
        + (" The threshold is provisional." if model.provisional else "")
    )
    for group, drift in model.groups.items():
        yield f"  {group}: {_compared(drift)}"
    if model.drift:
        yield f"  {'Other rows: ' if model.groups else ''}{_compared(model.drift)}"


def _compared(drift: Drift) -> str:
    rates = f"{drift.pass_rate:.1%} pass, against {drift.calibrated_pass_rate:.1%} at calibration"
    if drift.drifted:
        return f"DRIFT: {rates}, and the scores' distribution is {100 * drift.gap:.0f} points off."
    if drift.detectable_gap > _WEAK_GAP:
        return f"No drift shown: {rates}. The rows are too few to show any but a large change."
    return f"No drift: {rates}."
