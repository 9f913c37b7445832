"""Choosing the blend's inputs and the cascade's costly model."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widgets import Select, Static

from ..widgets.ticks import TickList
from ..wording import line
from .base import Dialog, choice, field


class BlendDialog(Dialog[list[str]]):
    def __init__(self, models: Sequence[str], chosen: Sequence[str]) -> None:
        super().__init__("The blend's inputs", "Save")
        self._models, self._chosen = models, chosen

    def fields(self) -> ComposeResult:
        yield Static(
            "With nothing ticked, the blend uses all that Cutline computes from the texts at no "
            "charge. A ticked model must also score every row in production, so a paid one costs "
            "there too. Space ticks a model.",
            classes="explanation",
        )
        options = ((line(name), name, name in self._chosen) for name in self._models)
        yield TickList(*options, compact=True)

    def answer(self) -> list[str]:
        return [name for name in self._models if name in self.query_one(TickList).selected]


class CascadeDialog(Dialog[str]):
    """Answers with a model's name, or with a blank for no cascade."""

    def __init__(self, models: Sequence[str], chosen: str | None) -> None:
        super().__init__("The cascade", "Save")
        self._models, self._chosen = models, chosen

    def fields(self) -> ComposeResult:
        yield Static(
            "The blend decides the clear rows, and only the others go to a costly model such as "
            "a judge. Cutline finds the fewest calls that keep that model's accuracy.",
            classes="explanation",
        )
        options = [("no cascade", ""), *((name, name) for name in self._models)]
        yield field("Unclear rows go to", choice(options, self._chosen or "", "model"))

    def answer(self) -> str:
        return str(self.query_one(Select).value)
