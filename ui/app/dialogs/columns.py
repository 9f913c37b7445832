"""Confirming which column of a file is which, on a preview of its first rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Grid
from textual.widgets import Checkbox, Select, Static

from ....errors import InputError
from ....workflow.reading.columns import Columns
from ....workflow.reading.source import Preview, preview
from ..background import Lane
from ..widgets.table import Column, Table
from ..wording import muted
from .base import Dialog, choice, field

T = TypeVar("T")

_NONE = ""


class LabelColumns(NamedTuple):
    id: str | None
    label: str | None
    random: bool


class _PreviewDialog(Dialog[T]):
    """Reads the file in the background, then offers its columns for each of `ROLES`."""

    ROLES: ClassVar[tuple[str, ...]]
    UNCHOSEN: ClassVar[str] = "(none)"

    def __init__(self, path: Path) -> None:
        super().__init__(f"Columns of {path.name}", "Import")
        self._path = path
        self._preview: Preview | None = None

    def extras(self, found: Preview) -> ComposeResult:
        raise NotImplementedError

    def fields(self) -> ComposeResult:
        yield Static(muted("Reading the file…"), id="about", classes="explanation")

    def on_mount(self) -> None:
        Lane(self).run(lambda: preview(self._path), self._offer)

    def _offer(self, found: Preview) -> None:
        options = [(self.UNCHOSEN, _NONE), *((name, name) for name in found.names)]
        roles = Grid(
            *(
                field(role.capitalize(), choice(options, self._recognised(found, role), role))
                for role in self.ROLES
            ),
            classes="roles",
        )
        self.query_one("#about", Static).update(muted(f"Read as {found.format}. Is this right?"))
        table = Table(id="preview")
        table.can_focus, table.show_cursor = False, False
        self._preview = found
        self.query_one("#fields").mount(roles, table, *self.extras(found))

    def _recognised(self, found: Preview, role: str) -> str:
        name = getattr(found.columns, role)
        return name if name in found.names else _NONE

    def chosen(self) -> dict[str, str]:
        if self._preview is None:
            raise InputError("The file has not been read.")
        picked = {role: self.query_one(f"#{role}", Select).value for role in self.ROLES}
        return {role: name if isinstance(name, str) else _NONE for role, name in picked.items()}

    @on(Select.Changed)
    def _show_rows(self) -> None:
        assert self._preview
        used = {role: name for role, name in self.chosen().items() if name}
        texts = ("question", "reference", "response")
        self.query_one(Table).fill(
            [Column(role.capitalize(), share=int(role in texts), limit=10) for role in used],
            [[record.get(name, "") for name in used.values()] for record in self._preview.records],
        )
        self.object()


class ColumnsDialog(_PreviewDialog[Columns]):
    ROLES = ("id", "reference", "question", "response", "group", "label")

    def extras(self, found: Preview) -> ComposeResult:
        if numeric := list(self._numeric(found)):
            yield Static(muted("Does a column hold a ready score?"))
            uses = [("no", _NONE), ("a similarity", "scores"), ("a distance", "distances")]
            yield Grid(
                *(
                    field(name, choice(uses, use, f"score-{place}"))
                    for place, (name, use) in enumerate(numeric)
                ),
                classes="roles",
            )

    def _numeric(self, found: Preview) -> Iterator[tuple[str, str]]:
        """Each column that could hold scores, and what it was recognised as."""
        for name in found.numeric:
            if name != found.columns.id:
                uses = (
                    u for u in ("scores", "distances") if name in getattr(found.columns, u).values()
                )
                yield name, next(uses, _NONE)

    def answer(self) -> Columns:
        roles = self.chosen()
        assert self._preview
        recognised = self._preview.columns
        models = {
            column: model for model, column in {**recognised.scores, **recognised.distances}.items()
        }
        ready: dict[str, dict[str, str]] = {"scores": {}, "distances": {}}
        for place, (name, _) in enumerate(self._numeric(self._preview)):
            if use := self.query_one(f"#score-{place}", Select).value:
                ready[str(use)][models.get(name, name)] = name
        return Columns(**roles, **ready)  # type: ignore[arg-type]


class LabelColumnsDialog(_PreviewDialog[LabelColumns]):
    """A Label Studio export needs neither column."""

    ROLES = ("id", "label")
    UNCHOSEN = "(automatic)"

    def extras(self, found: Preview) -> ComposeResult:
        yield Checkbox("These rows were picked uniformly at random", compact=True)

    def answer(self) -> LabelColumns:
        roles = self.chosen()
        return LabelColumns(
            roles["id"] or None, roles["label"] or None, self.query_one(Checkbox).value
        )
