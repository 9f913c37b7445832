"""What a new file's scores say about the thresholds, in figures and in words."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ..runtime.drift import Drift, Sample, compare
from ..runtime.threshold import Threshold
from .batch_scoring import ScoredRows
from .intake import Intake

_WEAK_GAP = 0.15

ON_DRIFT = (
    "The calibrated error rates may not hold for these responses. Import the file with "
    "`import_file(FILE, run=NAME)`, label a fresh batch and export again, with `by_group=True` if "
    "the answering model is what changed."
)


@dataclass(frozen=True)
class ModelFindings:
    scored: int
    unscored: int
    passed: int
    pass_rate: float | None
    """The plain share of scored rows that pass. The calibration's error rates do not carry over
    to another answering model, so they are not used to correct it."""
    escalated: int | None
    """How many rows went to a costly model, for a grader that has one."""
    provisional: bool
    weak: bool
    drifted: bool
    drift: Drift | None
    """Of the rows under the common cut."""
    groups: dict[str, Drift]
    """Of the groups that were calibrated by themselves."""

    def describe(self, name: str) -> str:
        if self.pass_rate is None:
            return f"{name}: no row has a score."
        sentences = (
            f"{name}: {self.passed:,} of {self.scored:,} pass, "
            f"a pass rate of {self.pass_rate:.1%}.",
            self.unscored and f"Rows with no score, and so no decision: {self.unscored:,}.",
            self.escalated is not None and f"Rows escalated: {self.escalated:,}.",
            self.provisional and "The threshold is provisional.",
        )
        lead = "Weak grader " if self.weak else ""
        return lead + " ".join(each for each in sentences if isinstance(each, str))

    def comparisons(self) -> Iterator[str]:
        """How the scores stand to those at calibration, a sentence for each group."""
        for group, drift in self.groups.items():
            yield f"{group or 'No group'}: {_compared(drift)}"
        if self.drift:
            yield f"{'Other rows: ' if self.groups else ''}{_compared(self.drift)}"


@dataclass(frozen=True)
class Findings:
    rows: int
    errors: int
    """Further rows, which were left out because the system under test failed on them."""
    models: dict[str, ModelFindings]
    """The first is the one that decides."""
    changed: dict[str, str]
    """Models that are no longer the ones calibrated, each with what to do."""
    notes: list[str]

    @property
    def drifted(self) -> bool:
        return any(model.drifted for model in self.models.values())

    def summary(self) -> list[str]:
        lines = []
        for name, model in self.models.items():
            lines += [model.describe(name), *(f"  {each}" for each in model.comparisons())]
        return [*lines, *self.notes, *self._advice()]

    def to_dict(self) -> dict[str, Any]:
        first = next(iter(self.models), None)
        return {
            "ok": not (self.drifted or self.changed),
            "drifted": self.drifted,
            "model": first,
            "pass_rate": None if first is None else self.models[first].pass_rate,
            **asdict(self),
            "advice": self._advice(),
        }

    def _advice(self) -> list[str]:
        return [*self.changed.values(), *([ON_DRIFT] if self.drifted else [])]


def examine(intake: Intake, scored: ScoredRows, changed: Mapping[str, str] = {}) -> Findings:
    """Count each model's decisions, and compare its scores with those at calibration."""
    for name in intake.required & intake.models.keys():
        if np.isnan(scored.by_model[name]).all():
            raise InputError(
                f"No row has a score of {name}. Check its column, or choose another with `model=`."
            )
    notes = list(intake.notes)
    comparisons = sum(1 for model in intake.models.values() for _ in scored.parts(model))
    found = {
        name: _examine_model(model, scored, comparisons, notes)
        for name, model in intake.models.items()
    }
    return Findings(len(scored), intake.errors, found, dict(changed), notes)


def _examine_model(
    model: Threshold, scored: ScoredRows, comparisons: int, notes: list[str]
) -> ModelFindings:
    values, passes, drifts = scored.by_model[model.name], 0, {}
    for group, rows in scored.parts(model):
        passed = model.passes(values[rows], group=group)
        passes += int(passed.sum())
        if before := model.baselines.get(group):
            sample = Sample(values[rows], passed, scored.questions[rows])
            drifts[group] = compare(before, sample, comparisons)
        if group is None and model.groups:
            notes.append(
                f"{model.name}: {rows.sum():,} rows have no group with a cut of its own, "
                "and got the common one."
            )
    count, escalated = int(np.isfinite(values).sum()), scored.escalated.get(model.name)
    return ModelFindings(
        scored=count,
        unscored=len(values) - count,
        passed=passes,
        pass_rate=passes / count if count else None,
        escalated=None if escalated is None else int(escalated.sum()),
        provisional=model.provisional,
        weak=model.weak,
        drifted=any(each.drifted for each in drifts.values()),
        drift=drifts.get(None),
        groups={group: each for group, each in drifts.items() if group is not None},
    )


def _compared(drift: Drift) -> str:
    change = 100 * (drift.pass_rate - drift.calibrated_pass_rate)
    side = f"{abs(change):.1f} points {'lower' if change < 0 else 'higher'} than"
    rate = f"pass rate is {side if round(change, 1) else 'the same as'} at calibration"
    rate += f" ({drift.calibrated_pass_rate:.1%})"
    if drift.drifted:
        return (
            f"DRIFT: the {rate}, and the scores' distribution is {100 * drift.gap:.0f} points off."
        )
    if drift.detectable_gap > _WEAK_GAP:
        return f"The {rate}. The rows, here or there, are too few to show any but a large drift."
    return f"The {rate}. The scores are still like those that the threshold was fitted on."
