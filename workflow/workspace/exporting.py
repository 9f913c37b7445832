"""Exporting a workspace's thresholds."""

from typing import TYPE_CHECKING, Any

from .base import File
from .calibrating import Calibrating

if TYPE_CHECKING:
    from ..export.exporting import Exported


class Exporting(Calibrating):
    def export(
        self, path: File | None = None, *, format: str = "json", **options: Any
    ) -> "Exported":
        """Render the current thresholds, and replace the file at `path` with them if given."""
        from ..export.exporting import export

        return export(self, path, format, **options)
