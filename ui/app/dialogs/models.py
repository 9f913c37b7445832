"""Picking the models that score the rows, with what each costs."""

from collections.abc import Collection
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, SelectionList, Static

from ....errors import InputError
from ....workflow.scorers.catalogue import CATALOGUE, Known
from ....workflow.scoring.plan import ScoringPlan
from ....workflow.workspace import Workspace
from ..background import WorkQueue
from ..widgets.ticks import TickList
from ..wording import lines, muted, plain, sentence, words
from .base import Dialog, field


class ModelsDialog(Dialog[list[str]]):
    """Starts with the models that `score` would pick for these texts."""

    AUTO_FOCUS = "SelectionList"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "enter", priority=True)]

    def __init__(self, workspace: Workspace, scored: Collection[str]) -> None:
        super().__init__("Models", "Score")
        self._workspace, self._scored = workspace, scored
        self._work = WorkQueue(self)

    def fields(self) -> ComposeResult:
        yield Static(
            "Space ticks a model, and Enter goes on. One set of labels serves all.",
        )
        yield TickList(*((self._title(k), k.spec) for k in CATALOGUE), compact=True)
        yield Static(id="about")
        yield field(
            "Others",
            Input(
                placeholder="judge:NAME  cross:ORG/NAME  openai:NAME  python:MODULE:FUNCTION",
                compact=True,
            ),
        )
        yield Static(muted("Reading the texts…"), id="cost")

    def _title(self, known: Known) -> Content:
        price = plain(f"${known.price:.2f}/M tokens", "$warning") if known.price else "free"
        price = plain("scored", "$success") if known.spec in self._scored else price
        return words(known.spec.ljust(max(len(k.spec) for k in CATALOGUE) + 2), price)

    @on(SelectionList.SelectionHighlighted)
    def _describe(self, message: SelectionList.SelectionHighlighted[str]) -> None:
        known = CATALOGUE[message.selection_index]
        self.query_one("#about", Static).update(muted(known.about[0].upper() + known.about[1:]))

    def on_mount(self) -> None:
        self._work.run(self._workspace.plan_scoring, self._suggest)

    def _suggest(self, plan: ScoringPlan) -> None:
        listed, others = self.query_one(SelectionList), self.query_one(Input)
        if not self._picked():
            wanted = [part.name for part in plan.models if part.rows]
            specs = [known.spec for known in CATALOGUE]
            for name in set(wanted).intersection(specs):
                listed.select(name)
            others.value = " ".join(name for name in wanted if name not in specs)
            self._estimate()

    def _picked(self) -> list[str]:
        selected = self.query_one(SelectionList).selected
        listed = [known.spec for known in CATALOGUE if known.spec in selected]
        return [*listed, *self.query_one(Input).value.replace(",", " ").split()]

    @on(SelectionList.SelectedChanged)
    @on(Input.Changed)
    def _estimate(self) -> None:
        picked, cost = self._picked(), self.query_one("#cost", Static)

        def show(text: Content) -> None:
            if picked == self._picked():
                cost.update(text)

        self.show_error()
        cost.update(muted("Working out the cost…" if picked else "No model is picked."))
        if picked:
            self._work.run(
                lambda: self._workspace.plan_scoring(*picked),
                lambda plan: show(price(plan)),
                lambda reason: show(plain(reason, "$error")),
            )

    def action_enter(self) -> None:
        """Enter would otherwise tick a model, where users expect it to go ahead."""
        if self.focused and self.focused.id == "cancel":
            self.close(None)
        else:
            self.action_accept()

    def answer(self) -> list[str]:
        if not self._picked():
            raise InputError("Pick at least one model.")
        return self._picked()


def price(plan: ScoringPlan) -> Content:
    offers = [sentence(part.sentence, "$warning") for part in plan.models if part.paid]
    free = plain("Free, and no text leaves this machine.", "$success")
    return lines(*(offers or [free]), *(sentence(note, "$muted") for note in plan.notes))
