"""A table with a row for each model, whose cursor chooses the session's model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from textual import on
from textual.message import Message

from ..session import Session
from ..wording import Words, model_names
from .table import Column, Table

if TYPE_CHECKING:
    from ....workflow.stats.calibration.result import Calibration, ModelResult


class ModelTable(Table):
    class Chosen(Message):
        """The user is now looking at another model."""

    def __init__(self, session: Session, *, header: bool = True) -> None:
        super().__init__(header=header)
        self._session = session
        self._names: list[str] = []

    def show(
        self,
        result: "Calibration",
        columns: Sequence[Column],
        cells: Callable[["ModelResult"], Sequence[Words]],
    ) -> None:
        """Each model's name, best first, and after it the `cells` under the `columns`."""
        names = model_names(result, brief=not self.screen.has_class("-wide"))
        self._names = list(names)
        self.fill(
            [Column("Model", share=1), *columns],
            [(shown, *cells(result.models[name])) for name, shown in names.items()],
            self._names.index(self._session.model or ""),
        )

    @on(Table.RowHighlighted)
    def _highlighted(self) -> None:
        if self._names and self._names[self.cursor_row] != self._session.model:
            self._session.chosen_model = self._names[self.cursor_row]
            self.post_message(self.Chosen())
