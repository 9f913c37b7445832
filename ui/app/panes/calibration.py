"""The curves of every model, and a cut that the arrow keys move."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from ....workflow.dataset.browsing import Entry
from ....workflow.stats.blend import BLEND, CASCADE
from ....workflow.stats.calibration.result import Calibration, ModelResult
from ...text import count, cut, printable
from ..background import WorkQueue
from ..commands import COMMANDS
from ..dialogs.base import Prompt, number
from ..state import WorkspaceState
from ..widgets.models import ModelTable
from ..widgets.pane import Pane, titled
from ..widgets.table import Column, Table
from ..wording import Words, dotted, key, line, muted, plain, sentence, verdict, words
from . import blending, figures
from .plots import Curves, Distribution, Plot, RowByRow

_VIEWS = ("curves", "distribution", "weights", "tradeoff", "row-by-row", "groups", "thresholds")
_TABLES = {
    "weights": "What the blend leans on",
    "tradeoff": "Calls, money and errors",
    "groups": "Groups",
    "thresholds": "Threshold table",
}
_STEPS_ACROSS = 150
_MOVE = Binding.Group("Move cut", compact=True)


class CalibrationPane(Pane):
    ABOUT = (
        "Precision-recall curves of the leading models and the chosen one, with dots at the "
        "three best points. The diamond "
        "is the cut: move it with the arrow keys or the mouse, and the figures follow. They are "
        "estimates for the whole file. A moved cut is only a trial until you pin it. A pinned "
        "cut is exported as yours, with no guarantee attached."
    )
    FOCUS = "ModelTable"
    # fmt: off
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "move(-1)", "Lower", group=_MOVE, priority=True, tooltip="Lower the cut"),
        Binding("right", "move(1)", "Raise", group=_MOVE, priority=True, tooltip="Raise the cut"),
        Binding("shift+left", "move(-1, True)", show=False, tooltip="Lower it past one score"),
        Binding("shift+right", "move(1, True)", show=False, tooltip="Raise it past one score"),
        Binding("v", "next_view", "View", tooltip="The next plot or table"),
        Binding("p", "pin", "Pin", tooltip="Pin the moved cut, or unpin"),
        Binding("b", "next_best", show=False, tooltip="Jump among the three best points"),
        Binding("t", "type_cut", show=False, tooltip="Type a cut"),
        Binding("r", "reset", "Reset", tooltip="Go back to the calibrated cut"),
        COMMANDS["data.audit"].binding(key="a"),
        COMMANDS["data.set_objective"].binding("Objective"),
    ]
    # fmt: on

    def body(self) -> ComposeResult:
        self._view = self._picked_view = _VIEWS[0]
        self._changing, self._grouping = WorkQueue(self), WorkQueue(self)
        self._by_group: tuple[Calibration, Calibration] | None = None
        with Horizontal(classes="result"):
            with Vertical(id="views"):
                with Horizontal(id="charts"):
                    yield Curves(self.session, id="curves")
                    yield Distribution(self.session, id="distribution")
                yield RowByRow(self.session, id="row-by-row")
                for name, title in _TABLES.items():
                    yield titled(Table(id=name), title)
                yield Static(id="changing", classes="box")
            with Vertical(id="side"):
                yield titled(ModelTable(self.session, header=False), "Models")
                yield VerticalScroll(Static(id="figures"), id="cut", classes="box")

    @property
    def _model(self) -> ModelResult | None:
        result, name = self.session.result, self.session.model
        return result.models[name] if result and name else None

    @property
    def _measure(self) -> str:
        """What the best points are ranked by."""
        result = self.session.result
        return "macro_f1" if result and result.objective.kind == "macro-f1" else "f1"

    @property
    def _large(self) -> bool:
        return self.screen.has_class("-wide", "-tall")

    def show(self, state: WorkspaceState) -> Words | None:
        if result := self.session.result:
            wide = self.screen.has_class("-wide")
            self.query_one(ModelTable).show(
                result, [Column("")] * wide, lambda model: [verdict(model)] * wide
            )
            self._show_model()
        return self.why_empty(state)

    @on(Table.RowSelected, "#thresholds")
    def _threshold_selected(self, message: Table.RowSelected) -> None:
        if self._model and self._model.table:
            self._go(self._model.table[message.cursor_row].threshold)

    @on(Plot.Picked)
    def _picked(self, message: Plot.Picked) -> None:
        self._go(message.threshold)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._model is not None

    def action_move(self, direction: int, finely: bool = False) -> None:
        if self._model and (curve := self._model.curve):
            last, now = len(curve.scores), self.session.cut
            step = 1 if finely else max(last // _STEPS_ACROSS, 1)
            index = (last if now is None else curve.index(now)) - direction * curve.sign * step
            self._go(float(curve.thresholds[min(max(index, 0), last)]))

    def action_next_best(self) -> None:
        if self._model and (best := [point.threshold for point in self._model.highlights]):
            now = self.session.cut
            self._go(best[(best.index(now) + 1) % len(best) if now in best else 0])

    def action_type_cut(self) -> None:
        if self._model and self._model.curve:
            now = "" if self.session.cut is None else str(self.session.cut)
            prompt = Prompt("Move the cut", "Which threshold would you like to try?", now, number)
            self.app.push_screen(prompt, lambda typed: None if typed is None else self._go(typed))

    def action_reset(self) -> None:
        self.session.moved_cuts.pop(self.session.model or "", None)
        self._show_cut()

    def action_pin(self) -> None:
        session, name, model = self.session, self.session.model, self._model
        if name is None or model is None or session.cut is None:
            return
        unpin = model.pinned and name not in session.moved_cuts
        threshold = None if unpin else session.cut

        def pinned(_: None) -> None:
            session.moved_cuts.pop(name, None)
            outcome = f"is pinned at {threshold}, with no guarantee attached"
            outcome = "has its calibrated cut again" if unpin else outcome
            self.notify(printable(f"{name} {outcome}."), markup=False)

        session.change(lambda: session.workspace.pin(name, threshold), pinned)

    def action_next_view(self) -> None:
        views = self._views()
        self._picked_view = views[(views.index(self._view) + 1) % len(views)]
        self._show_model()
        self.query_one(self.FOCUS).focus()

    def _views(self) -> list[str]:
        """Those that take turns. With room, the first two are always there."""
        name, analysis = self.session.model, self.session.analysis
        offered = {
            "weights": name == BLEND and analysis and analysis.influences,
            "tradeoff": name == CASCADE and analysis and analysis.tradeoff,
            "groups": self._model and self._model.groups,
        }
        return [view for view in _VIEWS[2 * self._large :] if offered.get(view, True)]

    def _go(self, threshold: float) -> None:
        name, model = self.session.model, self._model
        if name and model and model.curve:
            self.session.moved_cuts[name] = threshold
            if threshold == model.threshold:
                del self.session.moved_cuts[name]
            self._show_cut()

    @on(ModelTable.Chosen)
    def _show_model(self) -> None:
        result, model, views = self.session.result, self._model, self._views()
        if result is None or model is None:
            return
        # Until the user picks a view, each model opens on its first.
        self._view = self._picked_view if self._picked_view in views else views[0]
        shown = {self._view, *(_VIEWS[:2] if self._large else ())}
        for name in _VIEWS:
            view = self.query_one(f"#{name}")
            view.display = name in shown
            turn = f"view {views.index(name) + 1} of {len(views)}" if name in views else None
            view.border_subtitle = words(key("v"), turn) if turn else ""
        self.query_one("#charts").display = bool(shown & set(_VIEWS[:2]))
        if self._view == "thresholds":
            self.query_one("#thresholds", Table).fill(
                *figures.thresholds(model, self._measure, self._large)
            )
        analysis = self.session.analysis
        if self._view == "weights" and analysis:
            wide = self.screen.has_class("-wide")
            self.query_one("#weights", Table).fill(*blending.weights(analysis.influences, wide))
        if self._view == "tradeoff" and analysis and analysis.tradeoff:
            self.query_one("#tradeoff", Table).fill(*blending.tradeoff(analysis.tradeoff))
        if self._view == "groups":
            self._show_groups(result, model)
        self.query_one("#figures").refresh(layout=True)  # Its sentences may wrap differently.
        self._show_cut()

    def _show_groups(self, result: Calibration, model: ModelResult) -> None:
        def found(by_group: Calibration) -> None:
            self._by_group = result, by_group
            self._show_model()

        own = None
        if self._by_group and self._by_group[0] is result:
            own = self._by_group[1].models.get(self.session.model or "")
        elif not self._grouping.busy or self._by_group:
            self._grouping.run(lambda: self.session.workspace.calibrate(by_group=True), found)
        self.query_one("#groups", Table).fill(*figures.groups(model, own, self._large))

    def _show_cut(self) -> None:
        name, model, threshold = self.session.model, self._model, self.session.cut
        if name is None or model is None:
            return
        moved = name in self.session.moved_cuts
        status = plain("moved", "$accent") if moved else verdict(model)
        title = "No cut" if threshold is None else f"Pass {cut(model.operator, threshold)}"
        self.query_one("#cut").border_title = dotted(plain(title, "bold $foreground"), status)
        text = sentence(model.sentence)
        if model.curve and threshold is not None:
            text = figures.at_cut(
                model, model.curve.at(threshold), self._measure, moved, self._large
            )
        panel = self.query_one("#figures", Static)
        before = plain(panel.content).plain  # type: ignore[arg-type]
        panel.update(text, layout=before.count("\n") != text.plain.count("\n") or not model.curve)
        for plot in self.query(Plot):
            plot.follow()
        self._show_changing(name, model, threshold if moved else None)

    def _show_changing(self, name: str, model: ModelResult, after: float | None) -> None:
        box, analysis = self.query_one("#changing", Static), self.session.analysis
        if after is None or analysis is None or model.curve is None:
            box.border_title = "Rows that change sides"
            box.update(
                words(muted("Move the cut with"), key("← →"), muted("to see them.")), layout=False
            )
            return
        before = float(model.curve.thresholds[-1]) if model.threshold is None else model.threshold
        total, nearest = analysis.browser.changing_sides(name, before, after, box.size.height)
        side = "fail" if (after - before) * model.curve.sign > 0 else "pass"
        box.border_title = line(f"{count(total, 'more row')} would {side}")

        def found(entries: list[Entry]) -> None:
            if (self.session.model, self.session.cut) == (name, after):
                box.update(figures.changing(entries, name, box.size.width), layout=False)

        self._changing.run(lambda: analysis.browser.entries(nearest), found)


PANE = CalibrationPane
