"""Labels from programs and files, and back out."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...db import labels
from ..labelling import votes
from .base import File, WorkspaceBase
from .snapshot import snapshot

if TYPE_CHECKING:
    from ..importing.import_result import LabelsImported


class Labels(WorkspaceBase):
    def add_labels(
        self,
        given: Mapping[Any, votes.Given],
        *,
        who: str | None = None,
        source: str = "api",
        seconds: float | None = None,
        final: bool = False,
    ) -> int:
        """Record answers by row id, all or none, and return how many changed anything.

        An answer is True (match), False, or one of `match`, `mismatch`, `unsure`, `skipped` and
        `withdrawn`. `final` settles a dispute whatever the majority says.
        """
        with self.store.writing():
            cast = votes.votes(self.store, given, who, source, seconds, final)
            return labels.add(self.store, cast)

    def import_labels(
        self, path: File, *, id: str | None = None, label: str | None = None, random: bool = False
    ) -> "LabelsImported":
        """Read a table of labels or a Label Studio export. `random` declares a uniform sample."""
        from ..labelling.label_import import import_labels

        return import_labels(self.store, path, id, label, random)

    def export_labels(self, format: str = "csv") -> Iterable[str]:
        """The labelled rows with their texts and weights, as pieces of text to write out."""
        from ..common.tables import table_lines
        from ..labelling.label_export import HEADER, labelled_rows, records

        labelled = snapshot(self, lambda: labelled_rows(self.store, self.pool()))
        return table_lines(format, HEADER, records(self.store, labelled))
