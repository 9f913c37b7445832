"""The figures beside the calibration's plots, as text and tables."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from ....workflow.common.wording import digits
from ....workflow.dataset.browsing import Entry
from ....workflow.scorers.answer import final_answer
from ....workflow.stats.calibration.result import Estimate, ModelResult
from ....workflow.stats.curve import Point
from ...text import NO_FIGURE, cut, interval, percent
from ..widgets.table import Column, TableData
from ..wording import METRICS, Words, coefficient, label, line, lines, muted, plain, sentence, words

_WIDTH = 30


def at_cut(model: ModelResult, point: Point, measure: str, moved: bool, large: bool) -> Content:
    """The metrics and the confusion matrix of the cut in view, above the three best points."""
    brief = (measure, "kappa", "precision", "recall", "false_pass_rate", "false_fail_rate")
    metrics = (_metric(model, point, name, moved) for name in (METRICS if large else brief))
    parts = [metrics, _confusion(point), _best_points(model, measure)]
    if large:
        parts.append(_ranking(model))
    return plain("\n\n" if large else "\n").join(lines(*part) for part in parts)


def _metric(model: ModelResult, point: Point, name: str, moved: bool) -> Content:
    """A calibrated figure has its interval, and a moved one what the move gained or lost."""
    value, estimate = getattr(point, name), getattr(model, name)
    if moved and model.point:
        change = value - getattr(model.point, name)
        shown = f"{change:+.3f}" if name == "kappa" else f"{100 * change:+.1f}"
        better = (change < 0) == name.startswith("false")
        note = plain(shown, "$success" if better else "$error") if float(shown) else muted("±0")
    else:
        value, written = estimate.value, coefficient if name == "kappa" else interval
        note = muted(written(estimate).partition(" ")[2])
    figure = f"{value:.2f}" if name == "kappa" else percent(value)
    return words(muted(f"{METRICS[name]:<10}"), plain(f"{figure:>6}", "bold"), note)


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


def _best_points(model: ModelResult, measure: str) -> Iterator[Content]:
    yield _heading("Best points", 6, "P", "R", METRICS[measure].split()[0])
    for rank, best in enumerate(model.highlights, 1):
        shares = best.precision, best.recall, getattr(best, measure)
        figures = (f"{100 * share:>5.1f}" for share in shares)
        yield words(plain(str(rank), "bold"), f"{digits(best.threshold):<10}", *figures)


def _ranking(model: ModelResult) -> Iterator[Content]:
    def beside(title: str, estimate: Estimate | None, chance: float | None) -> Content:
        figures = f"{estimate.value:.3f}" if estimate else NO_FIGURE
        return words(muted(f"{title:<14}"), figures, muted(f"chance {chance or 0:.3f}"))

    yield beside("Avg. precision", model.average_precision, model.chance_precision)
    yield beside("ROC AUC", model.roc_auc, 0.5)
    if model.pass_everything and model.fail_everything:
        passing, failing = model.pass_everything.accuracy, model.fail_everything.accuracy
        yield words(
            muted("Accuracy passing all"), percent(passing), muted("none"), percent(failing)
        )
    if model.threshold_range:
        yield words(muted("Plausible cuts"), "{:.4g} to {:.4g}".format(*model.threshold_range))
    yield sentence(f"\n{model.guarantee or model.sentence}")
    if band := model.band:
        low, high = sorted((band.fail_at, band.pass_at))
        yield plain(
            f"\nIf a person reviews scores from {digits(low)} to {digits(high)}, the cuts decide "
            f"the other {band.automated:.0%} of rows, {interval(band.error_rate)} of them wrongly."
        )


def thresholds(model: ModelResult, measure: str, large: bool) -> TableData:
    brief = {
        "precision": "P",
        "recall": "R",
        measure: METRICS[measure],
        "false_pass_rate": "False pass",
    }
    full = {name: title for name, title in METRICS.items() if name not in ("kappa", "accuracy")}
    shown = {**full, "pass_rate": "Rows passed"} if large else brief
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
            digits(own.threshold) if own else NO_FIGURE,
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
        response = line(final_answer(entry.row.response))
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
