"""Bringing rows into a workspace."""

from typing import TYPE_CHECKING, Any

from ..common.progress import Progress, silent
from .base import File, WorkspaceBase

if TYPE_CHECKING:
    from ..importing.import_result import Imported


class Importing(WorkspaceBase):
    def import_file(
        self, *paths: File, max_rows: int | None = None, progress: Progress = silent, **columns: Any
    ) -> "Imported":
        """Read rows, all or none. `columns` are the fields of `reading.columns.Columns`."""
        from ..importing.columns import Columns
        from ..importing.importing import import_files

        return import_files(self.store, paths, Columns(**columns), max_rows, progress)
