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
from ..widgets.models import ModelTable
from ..widgets.pane import Pane, titled
from ..widgets.table import Column
from ..widgets.texts import TextBox
from ..wording import (
    METRICS,
    Words,
    bar,
    coefficient,
    dotted,
    duration,
    key,
    line,
    lines,
    model_names,
    muted,
    paragraphs,
    plain,
    sentence,
    verdict,
    words,
)

if TYPE_CHECKING:
    from ....workflow.stats.calibration.result import Calibration, ModelResult
    from ....workflow.stats.objective import Objective
    from ..state import WorkspaceState

_ROOM_FOR_INTERVALS = 140


class OverviewPane(Pane):
    ABOUT = (
        "Each model's threshold, and whether the labels so far are enough to trust it. Figures "
        "describe the whole file, with their intervals in brackets. False pass is the share of "
        "wrong answers that get through. Kappa is agreement with the labellers beyond "
        "chance: 1 is perfect, and under 0.4 is weak. The star marks the recommended model."
    )
    FOCUS = "ModelTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        COMMANDS["next"].binding("Next"),
        Binding(
            "enter", "screen.open('calibration')", show=False, tooltip="Open the model's curves"
        ),
        COMMANDS["studio.send"].binding("Send", "s"),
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
        yield titled(ModelTable(self.session), "Thresholds").add_class("result")
        yield TextBox(id="verdict").add_class("result")
        yield Horizontal(id="charts", classes="result")

    @property
    def _large(self) -> bool:
        return self.screen.size.width >= _ROOM_FOR_INTERVALS

    def show(self, state: "WorkspaceState") -> Words | None:
        if not any(state.status.scored.values()):
            return _welcome(state)
        advice = advise(state, self.session.stale, self.sync.batch_size)
        button = self.query_one(Button)
        button.label, button.disabled = words("n ", advice.title), advice.step is None
        button.refresh(layout=True)
        self.query_one("#reason", Static).update(muted(advice.reason))
        self.query_one("#progress", Static).update(self._progress(state))
        result = self.session.summary
        self.query_one(ModelTable).display = result is not None
        if result:
            self._show_table(result)
            self._show_verdict(result, state)
        else:
            self.query_one(TextBox).update(self.why_empty(state) or "")
        self._show_charts()
        return None

    @on(ModelTable.Chosen)
    def _chosen(self) -> None:
        self.update()

    @on(ModelTable.RowSelected)
    def _selected(self) -> None:
        self.call_later(self.run_action, "screen.open('calibration')")

    def _progress(self, state: "WorkspaceState") -> Content:
        status, result = state.status, self.session.summary
        focus = result and result.models.get(result.objective.model or result.recommended or "")
        asking = result.systems if result and result.objective.question != "threshold" else focus
        more = asking.labels_needed if result and asking and not result.settled else None
        labelled: Words = count(status.labels, "label")
        if more:
            share, width = status.labels / (status.labels + more), 24 if self._large else 8
            of = f"{status.labels:,} of about {status.labels + more:,} labels"
            labelled = words(bar(share, width), of)
        seconds = state.team.seconds_left
        return dotted(
            labelled,
            f"{status.waiting:,} waiting" if status.waiting and (self._large or not more) else None,
            f"about {duration(seconds)} left" if self._large and seconds else None,
            plain(count(status.ties, "tie"), "$warning") if status.ties else None,
        )

    def _show_table(self, result: "Calibration") -> None:
        metrics = _metrics(result.objective, self._large)
        titles = METRICS if self._large else {**METRICS, "precision": "Prec."}
        self.query_one(ModelTable).show(
            result,
            [Column("Verdict"), Column("Threshold"), *(Column(titles[m], True) for m in metrics)],
            lambda model: (
                verdict(model),
                plain(cut(model.operator, model.threshold), "bold"),
                *(_figure(model, metric, self._large) for metric in metrics),
            ),
        )

    def _show_verdict(self, result: "Calibration", state: "WorkspaceState") -> None:
        name, box = self.session.model or "", self.query_one(TextBox)
        model = result.models[name]
        question = words(
            "Macro F1 weighs both mistakes alike. Press", key("o"), "if one costs you more."
        )
        box.border_title = model_names(result)[name]
        box.update(
            paragraphs(
                lines(
                    sentence(model.sentence),
                    model.guarantee if model.guarantee not in (None, model.sentence) else None,
                    _accuracy(model),
                    self._workings(name),
                ),
                lines(
                    None if state.objective_chosen else question,
                    sentence(result.recommendation),
                    *(sentence(note, "$warning") for note in result.notes),
                ),
            )
        )

    def _workings(self, name: str) -> Content | None:
        """What a fitted model is made of."""
        if (analysis := self.session.analysis) is None:
            return None
        from ....workflow.stats.blend import BLEND, CASCADE

        if name == CASCADE and analysis.tradeoff:
            return sentence(analysis.tradeoff.sentence)
        if name == BLEND and (leading := analysis.influences[:3]):
            shares = (words(line(each.title), muted(f"{each.share:.0%}")) for each in leading)
            return words(muted("Leans on"), dotted(*shares))
        return None

    def _show_charts(self) -> None:
        charts = self.query_one("#charts")
        if self.session.result and self.screen.has_class("-tall"):
            from .plots import Curves, Distribution, Plot

            if not charts.children:
                charts.mount(*(kind(self.session, trial=False) for kind in (Curves, Distribution)))
            for plot in charts.query(Plot):
                plot.follow()


def _metrics(objective: "Objective", large: bool) -> tuple[str, ...]:
    """Those that say most about the objective, and as many as fit."""
    if objective.kind in ("f", "precision", "recall"):
        return "precision", "recall", "f1", *("kappa",) * large, "false_pass_rate"
    if large:
        return "macro_f1", "kappa", "precision", "false_pass_rate", "false_fail_rate"
    if objective.kind == "macro-f1":
        return "macro_f1", "kappa", "false_pass_rate"
    return "kappa", "false_pass_rate", "false_fail_rate"


def _figure(model: "ModelResult", metric: str, with_interval: bool) -> str:
    estimate = getattr(model, metric)
    if estimate is None or model.threshold is None:
        return NO_FIGURE
    if metric == "kappa":
        return coefficient(estimate) if with_interval else f"{estimate.value:.2f}"
    return interval(estimate) if with_interval else f"{estimate.value:.0%}"


def _accuracy(model: "ModelResult") -> Content | None:
    """Never without its baseline, which is high wherever one class is rare."""
    if model.threshold is None or not (model.pass_everything and model.fail_everything):
        return None
    passing, failing = model.pass_everything.accuracy, model.fail_everything.accuracy
    baseline = "passing" if passing >= failing else "failing"
    against = muted(f"against {max(passing, failing):.1%} for {baseline} every row")
    return words(muted("Accuracy"), interval(model.accuracy), against)


def _welcome(state: "WorkspaceState") -> Content:
    rows = state.status.rows
    steps = [
        f"Imported {count(rows, 'row')}" if rows else "Import a file of responses and references",
        "Pick the models that score them",
        "Say which mistake costs more",
        "Label about a hundred rows, here or in Label Studio",
        "Export the grader, and see each system's true pass rate",
    ]
    now = 1 if rows else 0
    return paragraphs(
        plain("Get a grader that agrees with people, from a hundred labels", "bold $primary"),
        lines(
            *(
                plain(f"{'✓' if at < now else at + 1}  {step}", "bold" if at == now else "$muted")
                for at, step in enumerate(steps)
            )
        ),
        words("Press", key("n"), "to pick models." if rows else "to choose a file."),
        None if rows else muted("To look around first, quit and run `cutline demo`."),
    )


PANE = OverviewPane
