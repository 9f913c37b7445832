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


class _Choice(NamedTuple):
    title: str
    spec: str
    """The objective up to its number, or all of it."""
    prompt: str = ""
    """Asks for the number, if there is one."""
    default: float = 0
    percentage: bool = False


_COMPARE = _Choice("Spend labels on whether one system beats another", "compare:")
_CHOICES = [
    _Choice("Neither: weigh both mistakes alike (macro F1)", "macro-f1"),
    _Choice("Passing a wrong answer costs more", "cost:false-pass=", "How many times more", 5),
    _Choice("Failing a right answer costs more", "cost:false-fail=", "How many times more", 5),
    _Choice("Guarantee that few wrong answers pass", "false-pass:", "At most, in %", 5, True),
    _Choice("Guarantee a precision", "precision:", "At least, in %", 90, True),
    _Choice("Guarantee a recall", "recall:", "At least, in %", 90, True),
    _Choice("Best F-score of the positive class alone", "f:", "Beta (1 is F1)", 1),
    _Choice("Spend labels on each system's true pass rate", "rates"),
    _COMPARE,
]


class ObjectiveDialog(Dialog[Objective]):
    AUTO_FOCUS = "OptionList#choices"

    def __init__(self, objective: Objective, models: Sequence[str], groups: Sequence[str]) -> None:
        super().__init__("Objective", "Save")
        self._objective, self._models = objective, models
        self._groups = list(dict.fromkeys([*groups, *(objective.compared or ())]))
        self._choices = [c for c in _CHOICES if c is not _COMPARE or len(self._groups) > 1]
        self._numbers = {each: f"{each.default:g}" for each in _CHOICES}
        spec = "f:1" if objective.spec == "f1" else objective.spec
        self._choice = now = next(each for each in _CHOICES if spec.startswith(each.spec))
        if now.prompt:
            value = float(spec.removeprefix(now.spec))
            self._numbers[now] = f"{100 * value if now.percentage else value:g}"

    def fields(self) -> ComposeResult:
        objective = self._objective
        yield Static(plain("Which mistake costs more?", "bold"))
        choices = OptionList(*(each.title for each in self._choices), id="choices", compact=True)
        choices.highlighted = self._choices.index(self._choice)
        yield choices
        amount = Input(self._numbers[self._choice], id="amount", compact=True)
        yield field("", amount).add_class("amount")
        if _COMPARE in self._choices:
            a, b = objective.compared or self._groups[-2:]
            names = [(name, name) for name in self._groups]
            pair = choice(names, a, "a"), choice(names, b, "b")
            yield field("Baseline A, then B", *pair).add_class("pair")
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
        known = dict.fromkeys(name for name in (*self._models, objective.model) if name)
        models = [("every model", ""), *((name, name) for name in known)]
        yield field("Spend labels on", choice(models, objective.model or "", "model"))

    @on(OptionList.OptionHighlighted, "#choices")
    def _highlighted(self, message: OptionList.OptionHighlighted) -> None:
        amount, row = self.query_one("#amount", Input), self.query_one(".amount")
        self._numbers[self._choice] = amount.value
        self._choice = self._choices[message.option_index]
        amount.value = self._numbers[self._choice]
        row.query_one(Label).update(self._choice.prompt)
        row.visible, row.display = bool(self._choice.prompt), self._choice is not _COMPARE
        self.query(".pair").set(display=self._choice is _COMPARE)

    @on(OptionList.OptionSelected, "#choices")
    def _selected(self) -> None:
        if self._choice.prompt or self._choice is _COMPARE:
            self.query_one("#amount" if self._choice.prompt else "#a").focus()
        else:
            self.action_accept()

    def answer(self) -> Objective:
        amount, confidence, prevalence = (entry.value.strip(" %") for entry in self.query(Input))
        picked = {select.id: str(select.value) for select in self.query(Select)}
        spec = self._choice.spec
        if self._choice is _COMPARE:
            spec = Objective(question="compare", compared=(picked["a"], picked["b"])).spec
        elif self._choice.prompt:
            spec += f"{_share(amount) if self._choice.percentage else number(amount):.12g}"
        return Objective.parse(
            spec,
            positive=picked["positive"],
            confidence=_share(confidence, 50),
            prevalence=_share(prevalence) if prevalence else None,
            model=picked["model"] or None,
        )


def _share(percentage: str, least: float = 0) -> float:
    value = number(percentage)
    if not (least <= value < 100 and value > 0):
        raise InputError(f"Give a percentage between {least:g} and 100, not {percentage}.")
    return round(value / 100, 12)
