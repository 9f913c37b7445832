"""Each model's threshold and verdict, how far labelling has come, and the next step."""

from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Button, Static

from ...text import NO_FIGURE, count, cut, interval
from ..advice import advise
from ..commands import COMMANDS
from ..widgets.pane import Pane, titled
from ..widgets.table import Column, Table
from ..widgets.texts import Passage
from ..wording import (
    Words,
    bar,
    dotted,
    duration,
    key,
    lines,
    model_name,
    muted,
    paragraphs,
    plain,
    verdict,
    words,
)

if TYPE_CHECKING:
    from ....workflow.calibration.result import Calibration, Estimate
    from ..state import Standing

_ROOM_FOR_INTERVALS = 140
_METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "false_pass_rate": "False pass",
}


class OverviewPane(Pane):
    ABOUT = (
        "Each model's threshold, and whether the labels so far are enough to trust it. Figures "
        "describe the whole file, with their intervals in brackets. False pass is the share of "
        "wrong answers that get through. The star marks the recommended model."
    )
    FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [
        COMMANDS["next"].binding("Next step"),
        Binding(
            "enter", "screen.open('calibration')", show=False, tooltip="Open the model's curves"
        ),
        COMMANDS["data.set_objective"].binding("Objective"),
        COMMANDS["data.import_rows"].binding("Import"),
        COMMANDS["data.score"].binding("Score"),
    ]

    def body(self) -> ComposeResult:
        with titled(VerticalGroup(id="next"), "Next step"):
            with HorizontalGroup():
                yield Button("", "primary", action="screen.step('next')", compact=True)
                yield Static(id="progress")
            yield Static(id="reason")
        yield titled(Table(), "Thresholds").add_class("finding")
        yield Passage("What the labels show", id="verdict").add_class("finding")
        yield Horizontal(id="charts", classes="finding")

    def show(self, standing: "Standing") -> Words | None:
        if not any(standing.status.scored.values()):
            return _welcome(standing)
        advice = advise(self.session, standing, self.main.sync.batch_size)
        button = self.query_one(Button)
        button.label, button.disabled = words("n ", advice.title), advice.step is None
        button.refresh(layout=True)
        self.query_one("#reason", Static).update(muted(advice.reason))
        self.query_one("#progress", Static).update(self._progress(standing))
        if result := self.session.result:
            self._show_table(result)
            self._show_model(result)
        else:
            names = [(name, muted("…")) for name in standing.status.scored]
            self.query_one(Table).fill([Column("Model", share=1), Column("Verdict")], names)
            self.query_one(Passage).update(self.lacking(standing) or "")
        return None

    def on_resize(self) -> None:
        self.update()

    @on(Table.RowHighlighted)
    def _highlighted(self) -> None:
        if result := self.session.result:
            self.session.chosen_model = list(result.models)[self.query_one(Table).cursor_row]
            self._show_model(result)

    @on(Table.RowSelected)
    def _selected(self) -> None:
        self.main.call_later(self.main.action_open, "calibration")

    def _progress(self, standing: "Standing") -> Content:
        labels, result = standing.status.labels, self.session.result
        focus = result and result.models.get(result.objective.model or result.recommended or "")
        more = focus.labels_needed if result and focus and not result.settled else None
        wide, seconds = self.size.width >= _ROOM_FOR_INTERVALS, standing.team.seconds_left
        done = count(labels, "label")
        return dotted(
            words(
                bar(labels / (labels + more), 24 if wide else 8),
                f"{labels:,} of about {labels + more:,} labels",
            )
            if more
            else done,
            f"{standing.status.waiting:,} waiting" if wide and standing.status.waiting else None,
            f"about {duration(seconds)} left" if wide and seconds else None,
            plain(count(standing.status.ties, "tie"), "$warning") if standing.status.ties else None,
        )

    def _show_table(self, result: "Calibration") -> None:
        roomy = self.size.width >= _ROOM_FOR_INTERVALS
        figure = interval if roomy else _whole_percent
        columns = [Column("Model", share=1), Column("Verdict"), Column("Threshold")]
        titles = _METRICS if roomy else {**_METRICS, "precision": "Prec."}
        columns += [Column(title, figure=True) for title in titles.values()]
        rows: list[tuple[Words, ...]] = [
            (
                model_name(result, name, brief=not self.screen.has_class("-wide")),
                verdict(model),
                plain(cut(model.operator, model.threshold), "bold"),
                *(figure(getattr(model, metric)) for metric in _METRICS),
            )
            for name, model in result.models.items()
        ]
        self.query_one(Table).fill(
            columns, rows, list(result.models).index(self.session.model or "")
        )

    def _show_model(self, result: "Calibration") -> None:
        name = self.session.model or ""
        model = result.models[name]
        figures = dotted(
            *(words(muted(_METRICS[m]), interval(getattr(model, m))) for m in list(_METRICS)[:3])
        )
        self.query_one(Passage).update(
            paragraphs(
                lines(
                    words(plain(model_name(result, name), "bold"), "", model.sentence),
                    model.guarantee if model.guarantee not in (None, model.sentence) else None,
                    figures if model.f1 and self.size.width < _ROOM_FOR_INTERVALS else None,
                ),
                lines(result.recommendation, *(plain(note, "$warning") for note in result.notes)),
            )
        )
        if self.screen.has_class("-tall"):
            self._show_charts()

    def _show_charts(self) -> None:
        from .plots import Curves, Distribution, Plot

        charts = self.query_one("#charts")
        if not charts.children:
            charts.mount(Curves(self.session), Distribution(self.session))
        for plot in charts.query(Plot):
            plot.redraw()


def _whole_percent(estimate: "Estimate | None") -> str:
    return NO_FIGURE if estimate is None else f"{estimate.value:.0%}"


def _welcome(standing: "Standing") -> Content:
    rows = standing.status.rows
    steps = [
        f"Imported {count(rows, 'row')}" if rows else "Import a file of responses and references",
        "Pick the models that score them",
        "Label about a hundred rows, here or in Label Studio",
        "Export a threshold for each model",
    ]
    now = 1 if rows else 0
    return paragraphs(
        plain("Find a similarity threshold that you can defend", "bold $primary"),
        lines(
            *(
                plain(f"{'✓' if at < now else at + 1}  {step}", "bold" if at == now else "$muted")
                for at, step in enumerate(steps)
            )
        ),
        words("Press", key("n"), "to pick models." if rows else "to choose a file."),
    )


PANE = OverviewPane
