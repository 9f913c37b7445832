"""Judging a new file by exported thresholds, with no workspace."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..pool import Bools
from ..progress import Progress, silent
from ..reading.columns import Columns
from . import drift
from .findings import Findings, ModelFindings
from .intake import Intake, Scores
from .spreadsheet import table_lines
from .thresholds import ModelChangedError, Threshold, load_thresholds

File = str | PathLike[str]

_ANY = Columns()
_PAGE = 10_000


@dataclass(frozen=True)
class Applied:
    findings: Findings
    models: Mapping[str, Threshold]
    scores: Scores

    def lines(self, format: str = "csv", review: bool = False) -> Iterator[str]:
        """A table of decisions: the first model's, and where there are several, each one's."""
        scores = self.scores
        columns: dict[str, Any] = {"id": scores.ids}
        if any(scores.group_names):
            columns["group"] = np.array(scores.group_names, dtype=object)[scores.groups]
        for name, model in self.models.items():
            own = {"decision": _decisions(model, scores, review), "score": scores.by_model[name]}
            for key, values in own.items():
                columns.setdefault(key, values)
                if len(self.models) > 1:
                    columns[f"{name} {key}"] = values
        return table_lines(format, list(columns), _rows(list(columns.values())))


def apply_thresholds(
    data: File,
    thresholds: File,
    columns: Columns = _ANY,
    models: Sequence[str] = (),
    yes: bool = False,
    progress: Progress = silent,
) -> Applied:
    """Decide every row. Naming models, or their columns, leaves the others out."""
    intake = Intake(data, load_thresholds(thresholds), columns, models)
    scores = intake.score(intake.chunks(yes), progress)
    return Applied(_examine(intake, scores, {}), intake.models, scores)


def check_thresholds(
    data: File,
    thresholds: File,
    columns: Columns = _ANY,
    models: Sequence[str] = (),
    yes: bool = False,
    progress: Progress = silent,
    max_rows: int | None = None,
) -> Findings:
    """Whether the thresholds still fit. At most `max_rows` rows are embedded to find out."""
    intake = Intake(data, load_thresholds(thresholds), columns, models)
    changed = {}
    for model in intake.computed:
        try:
            _ = model.scorer
        except ModelChangedError as error:
            changed[model.name] = str(error)
            del intake.models[model.name]
    return _examine(intake, intake.score(intake.chunks(yes, max_rows), progress), changed)


def _examine(intake: Intake, scores: Scores, changed: dict[str, str]) -> Findings:
    comparisons = sum(1 for model in intake.models.values() for _ in _parts(model, scores))
    found, notes = {}, list(intake.notes)
    for name, model in intake.models.items():
        values = scores.by_model[name]
        if not (scored := int(np.isfinite(values).sum())):
            raise InputError(f"No row has a score of {name}. Check its column, or use --model.")
        passes, drifts = 0, {}
        for group, rows in _parts(model, scores):
            passed = model.passes(values[rows], group=group)
            passes += int(passed.sum())
            if before := model.baselines.get(group):
                drifts[group] = drift.compare(before, values[rows], passed, comparisons)
            if group is None and model.groups:
                notes.append(
                    f"{name}: {rows.sum():,} rows have no group with a cut of its own, "
                    "and got the common one."
                )
        found[name] = ModelFindings(
            scored=scored,
            unscored=len(values) - scored,
            passed=passes,
            pass_rate=passes / scored,
            provisional=model.provisional,
            drifted=any(each.drifted for each in drifts.values()),
            drift=drifts.get(None),
            groups={group: each for group, each in drifts.items() if group is not None},
        )
    return Findings(len(scores.ids), found, changed, notes)


def _parts(model: Threshold, scores: Scores) -> Iterator[tuple[str | None, Bools]]:
    """The scored rows under each group's own cut, and then those under the common one."""
    rest = np.isfinite(scores.by_model[model.name])
    for code, group in enumerate(scores.group_names):
        if group in model.groups and (rows := rest & (scores.groups == code)).any():
            yield group, rows
            rest = rest & ~rows
    if rest.any():
        yield None, rest


def _decisions(model: Threshold, scores: Scores, review: bool) -> NDArray[np.str_]:
    values = scores.by_model[model.name]
    decisions = np.full(len(values), "unscored")
    for group, rows in _parts(model, scores):
        if review:
            decisions[rows] = model.decide(values[rows], group=group)
        else:
            decisions[rows] = np.where(model.passes(values[rows], group=group), "pass", "fail")
    return decisions


def _rows(columns: list[Any]) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(columns[0]), _PAGE):
        yield from zip(*(_cells(column[start : start + _PAGE]) for column in columns), strict=True)


def _cells(values: Any) -> list[Any]:
    if isinstance(values, list):
        return values
    if values.dtype.kind == "f":
        values = np.where(np.isfinite(values), values, np.array(None))
    return list(values.tolist())
