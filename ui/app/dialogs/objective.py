"""Choosing what the thresholds should achieve, by asking which mistake costs more."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Label, OptionList, Select, Static

from ....errors import InputError
from ....workflow.stats.objective import Objective
from ..wording import plain
from .base import Dialog, choice, field, number


class _Aim(NamedTuple):
    title: str
    spec: str
    """The objective up to its number."""
    asks: str
    usual: float
    percentage: bool = False


_AIMS = [
    _Aim("Neither: find the best F1", "f:", "", 1),
    _Aim("Passing a wrong answer costs more", "cost:false-pass=", "How many times more", 5),
    _Aim("Failing a right answer costs more", "cost:false-fail=", "How many times more", 5),
    _Aim("I need a guaranteed precision", "precision:", "At least, in %", 90, True),
    _Aim("I need a guaranteed recall", "recall:", "At least, in %", 90, True),
    _Aim("Weigh recall against precision (F-beta)", "f:", "Beta", 2),
]


class ObjectiveDialog(Dialog[Objective]):
    AUTO_FOCUS = "OptionList#aims"

    def __init__(self, objective: Objective, models: Sequence[str]) -> None:
        super().__init__("Objective", "Save")
        self._objective, self._models = objective, models
        self._numbers = [f"{aim.usual:g}" for aim in _AIMS]
        self._aim = 0
        for place, aim in enumerate(_AIMS[1:], 1):
            if objective.spec.startswith(aim.spec):
                self._aim = place
                value = float(objective.spec.removeprefix(aim.spec))
                self._numbers[place] = f"{100 * value if aim.percentage else value:g}"

    def fields(self) -> ComposeResult:
        objective = self._objective
        yield Static(plain("Which mistake costs more?", "bold"))
        aims = OptionList(*(aim.title for aim in _AIMS), id="aims", compact=True)
        aims.highlighted = self._aim
        yield aims
        yield field("", Input(self._numbers[self._aim], id="amount", compact=True)).add_class(
            "amount"
        )
        classes = [("match: right answers", "match"), ("mismatch: wrong answers", "mismatch")]
        yield field("Positive class", choice(classes, objective.positive, "positive"))
        yield field(
            "Confidence, in %",
            Input(f"{100 * objective.confidence:g}", id="confidence", compact=True),
        )
        prevalence = "" if objective.prevalence is None else f"{100 * objective.prevalence:g}"
        yield field(
            "Positives live, in %",
            Input(prevalence, "as in the file", id="prevalence", compact=True),
        )
        models = [("every model", ""), *((name, name) for name in self._models)]
        yield field("Spend labels on", choice(models, objective.model or "", "model"))

    @on(OptionList.OptionHighlighted, "#aims")
    def _aim_changed(self, message: OptionList.OptionHighlighted) -> None:
        amount, row = self.query_one("#amount", Input), self.query_one(".amount")
        self._numbers[self._aim] = amount.value
        self._aim = message.option_index
        amount.value = self._numbers[self._aim]
        row.query_one(Label).update(_AIMS[self._aim].asks)
        row.visible = bool(_AIMS[self._aim].asks)

    @on(OptionList.OptionSelected, "#aims")
    def _aim_chosen(self) -> None:
        if _AIMS[self._aim].asks:
            self.query_one("#amount").focus()
        else:
            self.action_accept()

    def answer(self) -> Objective:
        aim = _AIMS[self._aim]
        amount, confidence, prevalence = (entry.value.strip(" %") for entry in self.query(Input))
        positive, model = (str(select.value) for select in self.query(Select))
        value = _share(amount) if aim.percentage else number(amount)
        return Objective.parse(
            f"{aim.spec}{value:.12g}",
            positive=positive,
            confidence=_share(confidence, 50),
            prevalence=_share(prevalence) if prevalence else None,
            model=model or None,
        )


def _share(percentage: str, least: float = 0) -> float:
    value = number(percentage)
    if not (least <= value < 100 and value > 0):
        raise InputError(f"Give a percentage between {least:g} and 100, not {percentage}.")
    return round(value / 100, 12)
