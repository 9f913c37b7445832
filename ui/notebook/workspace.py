"""`cutline.Workspace`: the workflow's workspace, together with what presents its results."""

from typing import TYPE_CHECKING

from ...workflow import workspace
from ...workflow.workspace.base import File
from .displays import attach_displays

if TYPE_CHECKING:
    from ..report.page import Report

attach_displays()


class Workspace(workspace.Workspace):
    """One SQLite file of rows, scores and labels, made if it does not exist.

    Methods may be called from several threads, and other processes may use the same file.
    """

    def report(
        self,
        path: File = "report.html",
        *,
        at: float | None = None,
        model: str | None = None,
        by_group: bool = False,
        examples: bool = True,
        png: File | None = None,
    ) -> "Report":
        """Write one self-contained page for whoever approves the threshold.

        `at` audits the threshold in use today, which is that of `model` if one is named.
        `by_group` gives each group its own threshold. Without `examples` the page quotes no row.
        `png` is a folder to save the plots in as well.
        """
        from ..report.page import write_report

        return write_report(
            self, path, at=at, model=model, by_group=by_group, examples=examples, png=png
        )
