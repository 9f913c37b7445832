"""Confirming which column of a file is which, on a preview of its first rows."""

from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Grid
from textual.widgets import Input, Select, Static

from ....errors import InputError
from ....workflow.importing.columns import Columns
from ....workflow.importing.source import Preview, preview
from ..background import WorkQueue
from ..widgets.table import Column, Table
from ..widgets.ticks import TickBox
from ..wording import muted, plain
from .base import Dialog, choice, field

T = TypeVar("T")

_NONE = ""
_LEAST_SHOWN = 4
_BRIEF = ("Id", "Group", "Label")


class RowImport(NamedTuple):
    columns: Columns
    run: str | None


class LabelImport(NamedTuple):
    id: str | None
    label: str | None
    match: tuple[str, ...]
    run: str | None
    random: bool


class _PreviewDialog(Dialog[T]):
    """Reads the file in the background, then offers its columns for each of `ROLES`."""

    ROLES: ClassVar[tuple[str, ...]]
    RUN_HINT: ClassVar[str]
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
        WorkQueue(self).run(lambda: preview(self._path), self._offer, self._refuse)

    def _refuse(self, reason: str) -> None:
        self.query_one("#about", Static).update(plain(reason, "$error"))
        self.query_one("#accept").disabled = True
        self.query_one("#cancel").focus()

    def _offer(self, found: Preview) -> None:
        options = [(self.UNCHOSEN, _NONE), *((name, name) for name in found.names)]
        roles = Grid(
            *(
                field(role.capitalize(), choice(options, _recognised(found, role), role))
                for role in self.ROLES
            ),
            field("Run", Input(placeholder=self.RUN_HINT, id="run", compact=True)),
            field("Match", Input(placeholder="words for a match", id="match", compact=True)),
            classes="roles",
        )
        self.query_one("#about", Static).update(muted(f"Read as {found.format}. Is this right?"))
        table = Table(id="preview")
        table.can_focus, table.show_cursor = False, False
        self._preview = found
        self.query_one("#fields").mount(roles, table, *self.extras(found))

    def chosen(self) -> dict[str, str]:
        if self._preview is None:
            raise InputError("There are no columns to import yet.")
        picked = {role: self.query_one(f"#{role}", Select).value for role in self.ROLES}
        return {role: name if isinstance(name, str) else _NONE for role, name in picked.items()}

    @property
    def _run_name(self) -> str | None:
        return self.query_one("#run", Input).value.strip() or None

    @property
    def _match_words(self) -> tuple[str, ...]:
        """The label column's words for a match, where they are not the usual ones."""
        typed = self.query_one("#match", Input).value.split(",")
        return tuple(filter(None, map(str.strip, typed)))

    @on(Select.Changed)
    def _show_rows(self) -> None:
        """The chosen columns under their roles, and while there is room the others."""
        assert self._preview
        used = [(role.capitalize(), name) for role, name in self.chosen().items() if name]
        spare = [(name, name) for name in self._preview.names if name not in self.chosen().values()]
        shown = [*used, *spare[: max(_LEAST_SHOWN - len(used), 0)]]
        self.query_one(Table).fill(
            [Column(title, share=int(title not in _BRIEF), limit=10) for title, _ in shown],
            [[record.get(name, "") for _, name in shown] for record in self._preview.records],
        )
        self.show_error()


class ColumnsDialog(_PreviewDialog[RowImport]):
    """Without `needs_texts` the file may bring only scores or labels, for known ids."""

    ROLES = ("id", "reference", "question", "response", "group", "label")
    RUN_HINT = "a name, such as v2"

    def __init__(self, path: Path, needs_texts: bool) -> None:
        super().__init__(path)
        self._needs_texts = needs_texts

    def extras(self, found: Preview) -> ComposeResult:
        if numeric := _numeric(found):
            yield Static(muted("Does a column hold a ready score?"))
            uses = [("no", _NONE), ("a similarity", "scores"), ("a distance", "distances")]
            yield Grid(
                *(
                    field(name, choice(uses, use, f"score-{place}"))
                    for place, (name, _, use) in enumerate(numeric)
                ),
                classes="roles",
            )

    def answer(self) -> RowImport:
        roles = self.chosen()
        assert self._preview
        if self._needs_texts and not (roles["reference"] and roles["response"]):
            raise InputError("Say which columns hold the reference and the response.")
        # What was recognised is left to be recognised again, since a tool's own layout can
        # mean more than a column's name says.
        given: dict[str, Any] = {
            role: name for role, name in roles.items() if name != _recognised(self._preview, role)
        }
        for place, (name, model, _) in enumerate(_numeric(self._preview)):
            if use := self.query_one(f"#score-{place}", Select).value:
                given.setdefault(str(use), {})[model] = name
        return RowImport(Columns(**given, match=self._match_words), self._run_name)


class LabelColumnsDialog(_PreviewDialog[LabelImport]):
    """A Label Studio export needs neither column."""

    ROLES = ("id", "label")
    RUN_HINT = "that the ids are of"
    UNCHOSEN = "(automatic)"

    def extras(self, found: Preview) -> ComposeResult:
        yield TickBox("These rows were picked uniformly at random")

    def answer(self) -> LabelImport:
        id, label = (name or None for name in self.chosen().values())
        random = self.query_one(TickBox).value
        return LabelImport(id, label, self._match_words, self._run_name, random)


def _recognised(found: Preview, role: str) -> str:
    name = getattr(found.columns, role)
    return name if name in found.names else _NONE


def _numeric(found: Preview) -> list[tuple[str, str, str]]:
    """Each column that could hold scores, its model's name, and what it was recognised as."""
    known = {
        column: (model, use)
        for use in ("scores", "distances")
        for model, column in getattr(found.columns, use).items()
    }
    names = [name for name in found.numeric if name != found.columns.id]
    return [(name, *known.get(name, (name, _NONE))) for name in names]
