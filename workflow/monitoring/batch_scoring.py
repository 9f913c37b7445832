"""Scoring a new file's rows in batches, with each scorer computed once."""

from array import array
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from ..common.progress import Progress
from ..importing.chunk import Chunk
from ..runtime.drift import question_code
from ..runtime.grade import ESCALATED
from ..runtime.sharing import remembering
from ..runtime.threshold import Threshold
from ..scorers.protocol import Scores, Tick
from ..stats.pool import Bools, Floats, Ints
from .intake import Intake


@dataclass(frozen=True)
class ScoredRows:
    """All that is kept of a file's rows, so that its texts may be larger than memory."""

    ids: NDArray[Any]
    questions: Ints
    """Equal for rows with the same question and references."""
    groups: Ints
    """Positions in `group_names`."""
    group_names: list[str | None]
    by_model: dict[str, Floats]
    escalated: dict[str, Bools]
    """For each model that may consult a costly one, the rows where it did."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: slice) -> Self:
        columns = self.ids[rows], self.questions[rows], self.groups[rows]
        by_model = {name: values[rows] for name, values in self.by_model.items()}
        escalated = {name: values[rows] for name, values in self.escalated.items()}
        return type(self)(*columns, self.group_names, by_model, escalated)

    def parts(self, model: Threshold) -> Iterator[tuple[str | None, Bools]]:
        """The scored rows of each group that was calibrated by itself, and then all others."""
        rest = np.isfinite(self.by_model[model.name])
        for code, group in enumerate(self.group_names if any(self.group_names) else ()):
            known = group in model.groups or (not group and "" in model.baselines)
            if known and (rows := rest & (self.groups == code)).any():
                yield group or "", rows
                rest = rest & ~rows
        if rest.any():
            yield None, rest

    def decisions(self, model: Threshold, review: bool = False) -> NDArray[np.str_]:
        """`pass`, `fail` or `unscored` for each row, and with `review`, that too."""
        values = self.by_model[model.name]
        decisions = np.full(len(values), "unscored")
        for group, rows in self.parts(model):
            if review:
                decisions[rows] = model.decide(values[rows], group=group)
            else:
                decisions[rows] = np.where(model.passes(values[rows], group=group), "pass", "fail")
        return decisions


def score_rows(
    intake: Intake,
    chunks: Iterable[Chunk],
    progress: Progress,
    incidental: Collection[str] = (),
) -> ScoredRows:
    """Score every chunk with the intake's models.

    An `incidental` model is kept only if the others compute its scores anyway, as their part.
    """
    ids: list[NDArray[Any]] = []
    questions, groups = array("q"), array("q")
    names: dict[str | None, int] = {}
    batches: list[dict[str, Scores]] = []

    def tick() -> None:
        progress("Scoring", len(groups), None)

    for chunk in chunks:
        with remembering():
            batches.append(_score_chunk(intake, chunk, incidental, tick))
        ids.append(np.array(chunk.ids, dtype=StringDType()))
        questions.extend(map(question_code, chunk.questions, chunk.references))
        groups.extend(names.setdefault(group, len(names)) for group in chunk.groups)
    by_model, escalated = {}, {}
    for name in intake.models:
        found = [batch[name] for batch in batches]
        by_model[name] = np.concatenate([each.values for each in found])
        if any(each.outputs for each in found):
            flags = [each.outputs.get(ESCALATED, 0 * each.values) for each in found]
            escalated[name] = np.concatenate(flags) == 1
    columns = np.concatenate(ids), np.asarray(questions), np.asarray(groups)
    return ScoredRows(*columns, list(names), by_model, escalated)


def _score_chunk(
    intake: Intake, chunk: Chunk, incidental: Collection[str], tick: Tick
) -> dict[str, Scores]:
    found = {name: Scores(values.copy()) for name, values in chunk.scores.items()}
    items = intake.items(chunk) if intake.computed else []
    context = intake.thresholds.loader.context
    for model in sorted(intake.computed, key=lambda model: model.name in incidental):
        if model.name in incidental and not context.has_scored(model.spec, items):
            intake.leave_out(model.name)
            continue
        values, outputs = model.scorer.evaluate(items, tick)
        found[model.name] = Scores(values, {k: v for k, v in outputs.items() if k == ESCALATED})
    if intake.has_texts:  # A table's row of totals or of units has cells, but nothing to judge.
        pairs = zip(chunk.references, chunk.responses, strict=True)
        hollow = [row for row, pair in enumerate(pairs) if not any(pair)]
        for scores in found.values():
            scores.values[hollow] = np.nan
    return found
