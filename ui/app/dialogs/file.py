"""Choosing a file, by typing its path or picking it from a list that follows the typing."""

import os
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from ....errors import InputError
from ..background import WorkQueue
from ..wording import line
from .base import Dialog

_MOST_LISTED = 300


class FileDialog(Dialog[Path]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "point(-1)"),
        Binding("down", "point(1)"),
    ]

    def __init__(self, title: str) -> None:
        super().__init__(title, "Open")
        self._work = WorkQueue(self)
        self._listed = ""

    def fields(self) -> ComposeResult:
        yield Static(
            "CSV, TSV, Excel, JSON, JSON Lines, Parquet, or the output of an evaluation tool.",
            classes="explanation",
        )
        yield Input(
            placeholder="Type a path, or pick with ↑ ↓", compact=True, select_on_focus=False
        )
        files = OptionList(id="files", compact=True)
        files.can_focus = False
        yield files

    def on_mount(self) -> None:
        self._list()

    @on(Input.Changed)
    def _list(self) -> None:
        typed, files = self.query_one(Input).value, self.query_one(OptionList)

        def listed(paths: list[str]) -> None:
            self._listed = typed
            files.set_options(
                Option(
                    line(Path(path).name + "/", "$primary")
                    if path.endswith("/")
                    else line(Path(path).name),
                    path,
                )
                for path in paths
            )
            files.highlighted = 0 if paths else None

        self.show_error()
        self._work.run(lambda: _completions(typed), listed)

    def action_point(self, direction: int) -> None:
        files = self.query_one(OptionList)
        (files.action_cursor_down if direction > 0 else files.action_cursor_up)()

    @on(OptionList.OptionSelected)
    def _clicked(self) -> None:
        self.action_accept()

    def close(self, answer: Path | None) -> None:
        """A folder is opened in the list instead."""
        if answer and os.path.isdir(answer):  # noqa: PTH112 (Path.is_dir raises at a closed folder)
            entry = self.query_one(Input)
            entry.value = os.path.join(answer, "")  # noqa: PTH118
            entry.cursor_position = len(entry.value)
        else:
            super().close(answer)

    def answer(self) -> Path:
        typed, pointed = self.query_one(Input).value, self.query_one(OptionList).highlighted_option
        path = typed_path(pointed.id if pointed and pointed.id and typed == self._listed else typed)
        if not os.path.exists(path):  # noqa: PTH110
            raise InputError(f"There is no file {path}.")
        return path


def typed_path(text: str) -> Path:
    """Terminals put quotes round the path of a file that is dropped on them."""
    return Path(os.path.abspath(os.path.expanduser(text.strip().strip("'\""))))  # noqa: PTH100, PTH111


def _completions(typed: str) -> list[str]:
    """Files, then folders, whose names hold what is typed after the last slash."""
    folder, part = os.path.split(typed.strip().strip("'\""))
    try:
        found = [
            (path.name != part, path.is_dir(), path.name.lower(), path)
            for path in typed_path(folder).iterdir()
            if part.lower() in path.name.lower() and (part.startswith(".") or path.name[0] != ".")
        ]
    except (OSError, ValueError):
        return []
    paths = [f"{path}{'/' * is_dir}" for _, is_dir, _, path in sorted(found)[:_MOST_LISTED]]
    return paths if part else [*paths, f"{typed_path(folder)}/../"]
