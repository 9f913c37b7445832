"""Labels from programs and files, and back out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...db import labels
from ...db.records import Answer, Vote
from ...errors import InputError
from ..common.arguments import number, text
from ..common.user import local_user
from .base import File
from .calibrating import Calibrating
from .importing import check_path, words
from .snapshot import snapshot

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..importing.import_result import LabelsImported


class Labels(Calibrating):
    def add_labels(
        self,
        given: Mapping[Any, bool | Answer],
        *,
        run: str | None = None,
        who: str | None = None,
        source: str = "api",
        seconds: float | None = None,
        comment: str = "",
        final: bool = False,
    ) -> int:
        """Record answers, all or none, and return how many changed anything.

        Args:
            given: Answers by row id, as a dict or a pandas Series, whose missing values are
                passed over. An answer is True or 1 (match), False or 0, or one of `match`,
                `mismatch`, `unsure`, `skipped` and `withdrawn`.
            run: The run that the ids belong to. It is needed only for an id, as written in the
                run's file, under which several runs have different texts.
            who: The labeller, by default this computer's user. Each person has one vote a row.
            source: Where the answers came from, for the history.
            seconds: How long each answer took.
            comment: A remark to store with each answer.
            final: Settle the rows, whatever the majority says.
        """
        from ..labelling.votes import votes

        like = Vote(
            row=0,
            answer="match",
            who=text("who", "" if who is None else who) or local_user(),
            source=text("source", source),
            seconds=None if seconds is None else number("seconds", seconds),
            comment=text("comment", comment),
            final=_flag("final", final),
        )
        with self.store.writing():
            return labels.add(self.store, votes(self.store, given, run, like))

    def import_labels(
        self,
        path: File,
        *,
        id: str | None = None,
        label: str | None = None,
        match: str | Sequence[str] = (),
        run: str | None = None,
        sheet: str | None = None,
        random: bool = False,
    ) -> "LabelsImported":
        """Read a table of labels or a Label Studio export, all or none.

        Args:
            path: The file, in any format that `import_file` reads.
            id: The column of row ids.
            label: The column of labels or, in Label Studio's JSON, the name of the control.
            match: The words that mean a match. The other words are then mismatches.
            run: The run that the ids belong to.
            sheet: The workbook's sheet, or the dotted path of the JSON list, to read.
            random: Declare the rows a uniform sample of the workspace, so that they count.
        """
        from ..importing.columns import Columns
        from ..labelling.label_import import import_labels

        check_path(path, "Give labels in memory to `add_labels()`.")
        columns = Columns(id=id, label=label, match=words(match), sheet=sheet)
        return import_labels(self.store, path, columns, run, _flag("random", random))

    def export_labels(self, format: str = "csv") -> Iterable[str]:
        """The labelled rows, as pieces of `csv`, `json` or `jsonl` text to write out.

        Each has its texts, label, weight, labellers, time, comments and guidelines.
        """
        from ..common.tables import table_lines
        from ..labelling.label_export import HEADER, labelled_rows, records

        labelled = snapshot(self, lambda: labelled_rows(self.store, self.pool()))
        return table_lines(format, HEADER, records(self.store, labelled))

    def to_frame(self) -> "DataFrame":
        """Every row as a pandas frame, in the order of import.

        The columns are `id`, `question`, `reference` (a list where there are several),
        `response`, `group`, each model's score under the model's name, and `label`, which is
        True for a match, False or missing. Each model with a threshold adds `MODEL decision`,
        and the recommended one's is also `decision`: `pass`, `fail` or `unscored`.
        """
        from ..labelling.frame import rows_frame

        def read() -> "DataFrame":
            scores = self.model_scores()
            scored = any(np.isfinite(column).any() for column in scores.values())
            return rows_frame(self.store, self.pool(), scores, self.calibrate() if scored else None)

        return snapshot(self, read)


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, int | np.bool_):
        raise InputError(f"`{name}=` is True or False, not {value!r}.")
    return bool(value)
