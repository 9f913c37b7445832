"""Bringing rows into a workspace."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from ...db import rows
from ...errors import InputError
from ..common.arguments import whole_number
from ..common.progress import Progress, silent
from .base import File, WorkspaceBase

if TYPE_CHECKING:
    from ..importing.columns import Columns
    from ..importing.frames import Frame
    from ..importing.import_result import Imported


class Importing(WorkspaceBase):
    def import_file(
        self,
        *paths: File,
        run: str | None = None,
        id: str | None = None,
        question: str | None = None,
        reference: str | None = None,
        response: str | None = None,
        group: str | None = None,
        label: str | None = None,
        scores: Mapping[str, str] | None = None,
        distances: Mapping[str, str] | None = None,
        match: str | Sequence[str] = (),
        sheet: str | None = None,
        max_rows: int | None = None,
        progress: Progress = silent,
    ) -> "Imported":
        """Read rows, with any ready scores and labels. If any file is at fault, nothing is stored.

        A column is given by its name or by a dotted path. None looks for a usual name, and ""
        means that there is no such column.

        Args:
            paths: CSV, TSV, JSON, JSON Lines, Excel or Parquet files. "-" is standard input.
            run: A name for these responses. They become one group, and their ids may repeat
                those of other runs, since each is stored as `RUN/ID`.
            id: The column of ids. Without one, ids are made from the texts.
            question: The column of questions.
            reference: The column that holds a reference, or a list of them.
            response: The column of responses.
            group: The column of groups, such as the answering model.
            label: The column of people's labels. It is never guessed.
            scores: Columns of ready scores, by the name of their model.
            distances: The same, for scores where lower is closer.
            match: The label column's words for a match. Its other words are then mismatches.
            sheet: The workbook's sheet, or the dotted path of the JSON list, to read.
            max_rows: Keep a uniform sample of this many rows.
            progress: Called with a task's name, the work done and the total.
        """
        from ..importing.columns import Columns

        if not paths:
            raise InputError("Name a file to import.")
        for path in paths:
            check_path(path, "Give each path on its own, and rows in memory to `import_rows()`.")
        roles = id, question, reference, response, group, label
        columns = Columns(*roles, *_mappings(scores, distances), words(match), sheet)
        return self._import(paths, columns, run, max_rows, progress)

    def import_rows(
        self,
        data: Any,
        *,
        run: str | None = None,
        id: str | None = None,
        question: str | None = None,
        reference: str | None = None,
        response: str | None = None,
        group: str | None = None,
        label: str | None = None,
        scores: Mapping[str, str] | None = None,
        distances: Mapping[str, str] | None = None,
        match: str | Sequence[str] = (),
        max_rows: int | None = None,
        progress: Progress = silent,
    ) -> "Imported":
        """Import rows from memory, with the options of `import_file`.

        Args:
            data: A pandas, Polars or Arrow frame, a Hugging Face data set, a dict of columns, or
                any iterable of dicts, dataclasses, named tuples or pydantic models. A pandas
                index counts as a column if it has a name.
        """
        from ..importing.columns import Columns
        from ..importing.frames import Frame

        roles = id, question, reference, response, group, label
        columns = Columns(*roles, *_mappings(scores, distances), words(match))
        return self._import([Frame(data)], columns, run, max_rows, progress)

    def runs(self) -> list[str]:
        """The names of the imported runs, oldest first."""
        return rows.runs(self.store)

    def _import(
        self,
        sources: Sequence["File | Frame"],
        columns: "Columns",
        run: str | None,
        max_rows: int | None,
        progress: Progress,
    ) -> "Imported":
        from ..importing.importing import import_files

        max_rows = None if max_rows is None else whole_number("max_rows", max_rows, least=1)
        if not callable(progress):
            raise InputError(f"`progress=` takes a function, not {progress!r}.")
        return import_files(self.store, sources, columns, run, max_rows, progress)


def check_path(path: object, advice: str) -> None:
    if not isinstance(path, str | PathLike):
        raise InputError(f"A file is named by its path, not by {type(path).__name__}. {advice}")


def words(match: str | Sequence[str] | None) -> Sequence[str]:
    """One word stands for a list of one. `Columns` checks the rest."""
    return () if match is None else (match,) if isinstance(match, str) else match


def _mappings(
    scores: Mapping[str, str] | None, distances: Mapping[str, str] | None
) -> tuple[Mapping[str, str], Mapping[str, str]]:
    return {} if scores is None else scores, {} if distances is None else distances
