"""Judging a new file by exported thresholds, with no workspace."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..common.progress import Progress, silent
from ..common.tables import table_lines
from ..importing.columns import Columns
from ..runtime import drift
from ..runtime.threshold import ModelChangedError, Threshold
from ..runtime.thresholds import load_thresholds
from ..stats.pool import Bools
from .batch_scoring import Intake, Scores
from .drift_report import Findings, ModelFindings

File = str | PathLike[str]

_ANY = Columns()
_PAGE = 10_000


@dataclass(frozen=True)
class Applied:
    findings: Findings
    models: Mapping[str, Threshold]
    scores: Scores
    review: bool
    """Whether rows in the review band are marked as such, instead of passed or failed."""

    def lines(self, format: str = "csv") -> Iterator[str]:
        """A table of decisions: the first model's, and where there are several, each one's."""
        starts = range(0, len(self.scores), _PAGE)
        pages = (self._columns(self.scores[start : start + _PAGE]) for start in starts)
        rows = (row for page in pages for row in zip(*page.values(), strict=True))
        return table_lines(format, list(self._columns(self.scores[:0])), rows)

    def _columns(self, scores: Scores) -> dict[str, list[Any]]:
        columns = {"id": scores.ids.tolist()}
        if any(scores.group_names):
            columns["group"] = [scores.group_names[code] for code in scores.groups]
        for name, model in self.models.items():
            own = {
                "decision": _decisions(model, scores, self.review).tolist(),
                "score": [None if isnan(each) else each for each in scores.by_model[name].tolist()],
            }
            for key, values in own.items():
                columns.setdefault(key, values)
                if len(self.models) > 1:
                    columns[f"{name} {key}"] = values
        return columns


def apply_thresholds(
    data: File,
    thresholds: File,
    columns: Columns = _ANY,
    models: Sequence[str] = (),
    yes: bool = False,
    progress: Progress = silent,
    review: bool = False,
) -> Applied:
    """Decide every row. Naming models, or their columns, leaves the others out."""
    intake = Intake(data, load_thresholds(thresholds), columns, models)
    scores = intake.score(intake.chunks(yes), progress)
    if review:
        intake.notes += [_band_note(model, scores) for model in intake.models.values()]
    return Applied(_examine(intake, scores, {}), intake.models, scores, review)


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
                sample = drift.Sample(values[rows], passed, scores.questions[rows])
                drifts[group] = drift.compare(before, sample, comparisons)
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
    return Findings(len(scores), found, changed, notes)


def _parts(model: Threshold, scores: Scores) -> Iterator[tuple[str | None, Bools]]:
    """The scored rows under each group's own cut, and then those under the common one."""
    rest = np.isfinite(scores.by_model[model.name])
    for code, group in enumerate(scores.group_names):
        if group in model.groups and (rows := rest & (scores.groups == code)).any():
            yield group, rows
            rest = rest & ~rows
    if rest.any():
        yield None, rest


def _band_note(model: Threshold, scores: Scores) -> str:
    if model.band is None:
        return f"{model.name} has no review band, so no row is marked review."
    decisions = _decisions(model, scores, review=True)
    counts = (f"{(decisions == kind).sum():,} {kind}" for kind in ("pass", "review", "fail"))
    return f"{model.name} with its review band: {', '.join(counts)}."


def _decisions(model: Threshold, scores: Scores, review: bool) -> NDArray[np.str_]:
    values = scores.by_model[model.name]
    decisions = np.full(len(values), "unscored")
    for group, rows in _parts(model, scores):
        if review:
            decisions[rows] = model.decide(values[rows], group=group)
        else:
            decisions[rows] = np.where(model.passes(values[rows], group=group), "pass", "fail")
    return decisions
