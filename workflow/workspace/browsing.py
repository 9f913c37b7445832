"""Searching and filtering a workspace's rows."""

from typing import TYPE_CHECKING

from .base import WorkspaceBase
from .snapshot import snapshot

if TYPE_CHECKING:
    from ..dataset.browsing import Browser


class Browsing(WorkspaceBase):
    def browse(self) -> "Browser":
        """Every row's scores and label as they are now, to search and filter."""
        from ..dataset.browsing import Browser

        return snapshot(self, lambda: Browser(self.store, self.model_scores()))
