"""Grading a new file by exported thresholds, with no workspace."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

from ..common.progress import Progress, silent
from ..common.tables import table_lines
from ..importing.columns import Columns
from ..runtime.grade import ESCALATED
from ..runtime.threshold import Threshold
from ..runtime.thresholds import Thresholds
from .batch_scoring import ScoredRows, score_rows
from .drift_report import Findings, examine
from .intake import File, Intake
from .spending import affordable

_PAGE = 10_000


@dataclass(frozen=True)
class Applied:
    findings: Findings
    models: Mapping[str, Threshold]
    scored: ScoredRows
    review: bool
    """Whether rows in the review band are marked as such, instead of passed or failed."""

    def lines(self, format: str = "csv") -> Iterator[str]:
        """A table of decisions: the first model's, and where there are several, each one's."""
        starts = range(0, len(self.scored), _PAGE)
        pages = (self._columns(self.scored[start : start + _PAGE]) for start in starts)
        rows = (row for page in pages for row in zip(*page.values(), strict=True))
        return table_lines(format, list(self._columns(self.scored[:0])), rows)

    def _columns(self, scored: ScoredRows) -> dict[str, list[Any]]:
        columns = {"id": scored.ids.tolist()}
        if any(scored.group_names):
            columns["group"] = [scored.group_names[code] for code in scored.groups]
        for place, (name, model) in enumerate(self.models.items()):
            own = {
                "decision": scored.decisions(model, self.review).tolist(),
                "score": [None if isnan(each) else each for each in scored.by_model[name].tolist()],
            }
            if name in scored.escalated:
                own[ESCALATED] = scored.escalated[name].tolist()
            if not place:
                columns |= own
            if len(self.models) > 1:
                columns |= {f"{name} {key}": values for key, values in own.items()}
        return columns


def apply_thresholds(
    data: File,
    thresholds: Thresholds,
    columns: Columns,
    *,
    models: Sequence[str] = (),
    all_models: bool = False,
    review: bool = False,
    yes: bool = False,
    progress: Progress = silent,
) -> Applied:
    """Decide every row. Naming models, or their columns, leaves the others out.

    A model that does not decide gets columns of its own where that costs nothing: it is in the
    file, lexical, or a part of the deciding one. `all_models` computes the rest too.
    """
    intake = Intake(data, thresholds, columns, models)
    if all_models:
        intake.required = set(intake.models)
    optional = (model for model in intake.computed if model.name not in intake.required)
    incidental = [model.name for model in optional if model.spec.traits.expense > 0]
    payable = [model for model in intake.computed if model.name not in incidental and not yes]
    scored = score_rows(intake, affordable(intake, intake.chunks(), payable), progress, incidental)
    if skipped := [name for name in incidental if name not in intake.models]:
        intake.notes.append(
            f"Not computed, as they decide nothing: {', '.join(skipped)}. "
            "`all_models=True` adds their columns."
        )
    if review:
        intake.notes += [_band_note(model, scored) for model in intake.models.values()]
    return Applied(examine(intake, scored), intake.models, scored, review)


def _band_note(model: Threshold, scored: ScoredRows) -> str:
    if model.band is None:
        return f"{model.name} has no review band, so no row is marked review."
    decisions = scored.decisions(model, review=True)
    counts = (f"{(decisions == kind).sum():,} {kind}" for kind in ("pass", "review", "fail"))
    return f"{model.name} with its review band: {', '.join(counts)}."
