"""The tables of the Systems tab, one of which holds the plot of the rates."""

import math
from collections.abc import Sequence

from textual.content import Content

from ....workflow.scorers.answer import final_answer
from ....workflow.stats.rates.result import Rate, Rates, SystemComparison
from ....workflow.workspace.history import History, HistoryEntry
from ...changes import Change
from ...text import NO_FIGURE, cut, interval
from ..widgets.table import Column, TableData
from ..wording import (
    Words,
    dotted,
    join,
    line,
    lines,
    muted,
    paragraphs,
    plain,
    short_name,
    verdict,
    words,
)

_VERDICT_STYLES = {"better": "$success", "worse": "$error", "same": "", "undecided": "$warning"}


def rates(found: Rates, pair: tuple[str, str] | None, screen_width: int) -> TableData:
    """A row for each system, and last one for all rows. The plot's heading is its axis."""
    listed = [*found.groups.items(), (None, found.overall)]
    ends = [end for _, r in listed for end in (r.low, r.high, r.grader) if end is not None]
    low, high = math.floor(20 * min(ends)) / 20, math.ceil(20 * max(ends)) / 20
    width, wide = max(screen_width * 2 // 5 - 8, 12), screen_width >= 120
    axis = f"{low:.0%} ".ljust(width - len(f" {high:.0%}"), "─") + f" {high:.0%}"
    sides = dict(zip(pair or (), "AB", strict=False))
    rows: list[Sequence[Words]] = [
        (
            muted("  all rows")
            if name is None
            else words(plain(sides.get(name, " "), "bold $accent"), line(name)),
            interval(rate),
            _interval_bar(rate, low, high, width),
            *(NO_FIGURE if rate.grader is None else f"{rate.grader:.1%}", f"{rate.rows:,}") * wide,
            f"{rate.labels:,}",
        )
        for name, rate in listed
    ]
    figures = [Column(title, figure=True) for title in (*("Grader", "Rows") * wide, "Labels")]
    plot = Column(axis, limit=width)
    return [Column("System", share=1), Column("Right", figure=True), plot, *figures], rows


def _interval_bar(rate: Rate, low: float, high: float, width: int) -> Content:
    def cell(share: float) -> int:
        return round((share - low) / (high - low or 1) * (width - 1))

    first, last = cell(rate.low), cell(rate.high)
    marks = dict.fromkeys(range(first, last), plain("─", "$primary"))
    marks |= {first: plain("├", "$primary"), last: plain("┤", "$primary")}
    if rate.grader is not None:
        marks[cell(rate.grader)] = plain("◇", "$accent")
    marks[cell(rate.value)] = plain("●", "bold $primary")
    return join("", (marks.get(place, " ") for place in range(width)))


def headline(comparison: SystemComparison) -> Content:
    found = comparison.difference
    points = f"{100 * found.value:+.1f} points ({100 * found.low:+.1f} to {100 * found.high:+.1f})"
    shown = plain(comparison.verdict, f"bold {_VERDICT_STYLES[comparison.verdict]}")
    return dotted("B against A", shown, plain(points, "$foreground"))


def changed_rows(changes: Sequence[Change]) -> TableData:
    rows: list[Sequence[Words]] = [
        (
            _direction(change),
            change.b.question or " | ".join(change.b.references),
            final_answer(change.a.response),
            final_answer(change.b.response),
        )
        for change in changes
    ]
    return [Column("B is"), *(Column(title, share=1) for title in ("Question", "A", "B"))], rows


def both_answers(change: Change) -> Content:
    texts = [
        ("Question", change.b.question),
        ("Reference", "\n".join(change.b.references)),
        (f"A: {change.a.group}", final_answer(change.a.response) or "(blank)"),
        (f"B: {change.b.group}", final_answer(change.b.response) or "(blank)"),
    ]
    parts = (lines(line(title, "bold"), text) for title, text in texts if text)
    return paragraphs(words("B is", _direction(change)), *parts)


def _direction(change: Change) -> Content:
    word = "better" if change.better else "worse"
    evidence = "labelled" if change.flip.labelled else f"{change.flip.chance:.0%}"
    return words(plain(word, _VERDICT_STYLES[word]), muted(evidence))


def history(found: History, wide: bool) -> TableData:
    """The model that was recommended at the time, with its threshold, and the overall rate."""
    rows: list[Sequence[Words]] = [
        (
            entry.at[5:16].replace("T", " "),
            f"{entry.labels:,}",
            *_recommended(entry),
            interval(entry.overall) if wide or not entry.overall else f"{entry.overall.value:.0%}",
            *(entry.objective, _by_system(entry)) * wide,
        )
        for entry in reversed(found.entries)
    ]
    columns = [Column("When (UTC)"), Column("Labels", True), Column("Model", share=1)]
    columns += [Column("Threshold"), Column("Verdict"), Column("Right", True)]
    return [*columns, *(Column("Objective", limit=18), Column("By system", share=3)) * wide], rows


def _recommended(entry: HistoryEntry) -> tuple[Words, Words, Words]:
    if entry.recommended is None:
        return NO_FIGURE, NO_FIGURE, NO_FIGURE
    model, name = entry.models[entry.recommended], short_name(entry.recommended, entry.models)
    return name, cut(model.operator, model.threshold), verdict(model)


def _by_system(entry: HistoryEntry) -> Content:
    shares = (words(line(name, "$muted"), f"{r.value:.0%}") for name, r in entry.groups.items())
    return dotted(entry.comparison, *shares)
