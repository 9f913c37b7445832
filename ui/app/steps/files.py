"""Writing thresholds, labels and the report to files."""

import os
from collections.abc import Callable
from pathlib import Path

from ....errors import InputError
from ....workflow.common.outputs import write_output
from ....workflow.export.exporting import FORMATS
from ..dialogs.base import Notice, Prompt
from ..dialogs.file import typed_path
from .base import StepGroup

_REPLACING = (
    "An earlier output of this kind is replaced. An env file keeps its other settings, and any "
    "other file is left alone."
)


class FileSteps(StepGroup):
    def thresholds(self, format: str, by_group: bool, model: str | None) -> None:
        self._write(
            "the thresholds",
            f"thresholds{FORMATS[format].suffix}",
            lambda path: self.workspace.export(path, format=format, by_group=by_group, model=model),
        )

    def report(self, by_group: bool = False, examples: bool = True) -> None:
        def write(path: Path) -> None:
            from ...report.page import write_report

            at = self.session.audited
            write_report(self.workspace, path, at=at, by_group=by_group, examples=examples)

        self._write("the report", "report.html", write)

    def report_without_rows(self) -> None:
        self.report(examples=False)

    def labels(self) -> None:
        self._write(
            "the labels",
            "labels.csv",
            lambda path: write_output(path, "labels", "".join(self.workspace.export_labels())),
        )

    def _write(self, what: str, name: str, write: Callable[[Path], object]) -> None:
        def start(path: Path) -> None:
            self.jobs.start(
                f"Writing {what}", lambda _: write(path), lambda _: self.say(f"Wrote {path}.")
            )

        def chosen(path: Path) -> None:
            if os.path.lexists(path):
                self.ask(
                    Notice("The file exists", f"{path}\n\n{_REPLACING}", "Write", "Cancel"),
                    lambda _: start(path),
                )
            else:
                start(path)

        self.ask(Prompt(f"Write {what}", "To which file?", name, _path, "Write"), chosen)


def _path(text: str) -> Path:
    if not text:
        raise InputError("Give the file a name.")
    return typed_path(text)
