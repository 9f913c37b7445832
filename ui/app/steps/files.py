"""Writing thresholds, labels and the report to files."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ....errors import InputError
from ....workflow.common.files import replace_file
from ....workflow.export.exporting import FORMATS
from ..dialogs.base import Notice, Prompt
from ..dialogs.file import typed_path
from .base import StepGroup


class FileSteps(StepGroup):
    def thresholds(self, format: str, **options: Any) -> None:
        self._write(
            "the thresholds",
            f"thresholds{FORMATS[format].suffix}",
            lambda path: self.workspace.export(path, format=format, **options),
        )

    def report(self, by_group: bool = False) -> None:
        def write(path: Path) -> None:
            from ...report.page import write_report

            write_report(self.workspace, path, at=self.session.audited, by_group=by_group)

        self._write("the report", "report.html", write)

    def labels(self) -> None:
        self._write(
            "the labels",
            "labels.csv",
            lambda path: replace_file(path, "".join(self.workspace.export_labels())),
        )

    def _write(self, what: str, name: str, write: Callable[[Path], object]) -> None:
        def start(path: Path) -> None:
            self.jobs.start(
                f"Writing {what}", lambda _: write(path), lambda _: self.say(f"Wrote {path}.")
            )

        def chosen(path: Path) -> None:
            if os.path.lexists(path):
                self.ask(
                    Notice("Replace the file?", f"{path} exists.", "Replace", "Keep it"),
                    lambda _: start(path),
                )
            else:
                start(path)

        self.ask(Prompt(f"Write {what}", "To which file?", name, _path, "Write"), chosen)


def _path(text: str) -> Path:
    if not text:
        raise InputError("Give the file a name.")
    return typed_path(text)
