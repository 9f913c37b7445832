"""Labelling in Label Studio."""

from typing import TYPE_CHECKING

from ..common.progress import Progress, silent
from .calibrating import Calibrating

if TYPE_CHECKING:
    from ..labelling.label_studio.pulling import Pulled
    from ..labelling.label_studio.pushing import Pushed


class Studio(Calibrating):
    def push(self, *, overlap: float = 0.0, progress: Progress = silent) -> "Pushed":
        """Send waiting rows to Label Studio, a share `overlap` of them to two people."""
        from ..labelling.label_studio.pushing import push

        return push(self.store, overlap, progress)

    def pull(self) -> "Pulled":
        """Fetch new, edited and deleted annotations from Label Studio."""
        from ..labelling.label_studio.pulling import pull

        return pull(self.store)
