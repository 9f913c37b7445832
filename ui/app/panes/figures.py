"""The figures beside the calibration's plots, as text and tables."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from ....workflow.dataset.browsing import Entry
from ....workflow.stats.calibration.result import Estimate, ModelResult
from ....workflow.stats.curve import Point
from ...text import NO_FIGURE, cut, interval, percent
from ..widgets.table import Column
from ..wording import Words, label, line, lines, muted, plain, words

TableData = tuple[list[Column], list[Sequence[Words]]]

_WIDTH = 30
_METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "false_pass_rate": "False pass",
    "false_fail_rate": "False fail",
}


def at_cut(model: ModelResult, point: Point, moved: bool, large: bool) -> Content:
    """The metrics and the confusion matrix of the cut in view, above the three best points."""
    parts = [_metrics(model, point, moved), _confusion(point), _best_points(model)]
    if large:
        parts.append(_ranking(model))
    return plain("\n\n" if large else "\n").join(lines(*part) for part in parts)


def _metrics(model: ModelResult, point: Point, moved: bool) -> Iterator[Content]:
    """A calibrated figure has its interval, and a moved one what the move gained or lost."""
    for name, title in _METRICS.items():
        value, estimate = getattr(point, name), getattr(model, name)
        if moved and model.point:
            change = 100 * (value - getattr(model.point, name))
            better = (change < 0) == name.startswith("false")
            note = plain(f"{change:+.1f}", "$success" if better else "$error")
            note = note if round(change, 1) else muted("±0.0")
        else:
            value, note = estimate.value, muted(interval(estimate).partition(" ")[2])
        yield words(muted(f"{title:<11}"), plain(f"{percent(value):>6}", "bold"), note)


def _heading(title: str, width: int, *columns: str) -> Content:
    """Underlined, since a short screen has no room for blank lines between the parts."""
    titles = "".join(column.rjust(width) for column in columns)
    return plain(title.ljust(_WIDTH - len(titles)) + titles, "underline $muted")


def _confusion(point: Point) -> Iterator[Content]:
    found = point.confusion
    yield _heading("Rows", 10, "pass", "fail")
    for title, passed, failed, styles in [
        ("match", found.passed_matches, found.failed_matches, ("$success", "$error")),
        ("mismatch", found.passed_mismatches, found.failed_mismatches, ("$error", "$success")),
    ]:
        counts = map(plain, (f"{passed:>9,.0f}", f"{failed:>9,.0f}"), styles)
        yield words(f"{title:<10}", *counts)


def _best_points(model: ModelResult) -> Iterator[Content]:
    yield _heading("Best F1", 6, "P", "R", "F1")
    for rank, point in enumerate(model.highlights, 1):
        figures = (f"{100 * value:>5.1f}" for value in (point.precision, point.recall, point.f1))
        yield words(plain(str(rank), "bold"), f"{point.threshold:<10.5g}", *figures)


def _ranking(model: ModelResult) -> Iterator[Content]:
    def beside(title: str, estimate: Estimate | None, chance: float | None) -> Content:
        figures = f"{estimate.value:.3f}" if estimate else NO_FIGURE
        return words(muted(f"{title:<14}"), figures, muted(f"chance {chance or 0:.3f}"))

    yield beside("Avg. precision", model.average_precision, model.chance_precision)
    yield beside("ROC AUC", model.roc_auc, 0.5)
    if model.pass_everything:
        yield words(muted(f"{'F1 passing all':<14}"), percent(model.pass_everything.f1))
    if model.threshold_range:
        yield words(muted("Plausible cuts"), "{:.4g} to {:.4g}".format(*model.threshold_range))
    yield plain(f"\n{model.guarantee or model.sentence}")
    if band := model.band:
        low, high = sorted((band.fail_at, band.pass_at))
        yield plain(
            f"\nIf a person reviews scores from {low:.4g} to {high:.4g}, the cuts decide "
            f"the other {band.automated:.0%} of rows, {interval(band.error_rate)} of them wrongly."
        )


def thresholds(model: ModelResult, large: bool) -> TableData:
    brief = {"precision": "P", "recall": "R", "f1": "F1", "false_pass_rate": "False pass"}
    shown = {**_METRICS, "pass_rate": "Rows passed"} if large else brief
    rows: list[Sequence[Words]] = [
        (cut(model.operator, point.threshold), *(f"{getattr(point, name):.0%}" for name in shown))
        for point in model.table
    ]
    return [Column("Cut"), *(Column(title, figure=True) for title in shown.values())], rows


def groups(model: ModelResult, own_cuts: ModelResult | None, large: bool) -> TableData:
    """How the one cut treats each group, beside the cut that the group would get on its own."""
    titles = ["Pass", "Match", "Own cut", *(["Rows", "Labels", "F1", "False pass"] * large)]
    rows: list[Sequence[Words]] = []
    for name, group in model.groups.items():
        own = own_cuts.groups.get(name) if own_cuts else None
        style = "bold $error" if group.unfair else ""
        cells: list[Words] = [
            words(plain("!", style) if group.unfair else None, line(name, style)),
            plain(f"{group.pass_rate:.0%}", style),
            interval(group.match_rate) if large else f"{group.match_rate.value:.0%}",
            f"{own.threshold:.4g}" if own else NO_FIGURE,
            f"{group.rows:,}",
            f"{group.labels:,}",
            interval(group.f1),
            interval(group.false_pass_rate),
        ]
        rows.append(cells[: len(titles) + 1])
    return [Column("Group", share=1), *(Column(title, figure=True) for title in titles)], rows


def changing(entries: Sequence[Entry], model: str, width: int) -> Content:
    """One line for each row: its score, its label if it has one, and its texts."""
    room = max(width - 17, 10)

    def texts(entry: Entry) -> Content:
        response = line(entry.row.response)
        if room < 60:
            return response
        half = room // 2 - 2
        reference = line(" | ".join(entry.row.references), "$muted")
        return words(response.truncate(half, ellipsis=True, pad=True), muted("│"), reference)

    return lines(
        *(
            words(
                f"{entry.scores[model]:7.4f}",
                label(entry.label).truncate(8, pad=True),
                texts(entry),
            ).truncate(width, ellipsis=True)
            for entry in entries
        )
    )
