"""The three pictures of a calibration. Each marks the cut that the user is looking at."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
from textual import events, on
from textual.message import Message

from ....workflow.stats.calibration.result import Calibration
from ....workflow.stats.curve import Curve
from ....workflow.stats.pool import MATCH, MISMATCH, Floats
from ...text import count
from ..session import Session
from ..widgets.chart import Cell, Chart, Span
from ..wording import Words, model_colours, plain, plotted, words

Marks = Mapping[Cell, tuple[str, str]]

_CUT = "bold $accent"
_RISING = " ▁▂▃▄▅▆▇█"
_MATCHES, _MISMATCHES = plain("match", "$success"), plain("mismatch", "$error")


class Plot(Chart):
    """Draws the session's chosen model, once that has a curve."""

    TITLE: ClassVar[Words]

    @dataclass
    class Picked(Message):
        """The user clicked, or dragged to, this threshold."""

        threshold: float

    def __init__(self, session: Session, *, id: str | None = None, trial: bool = True) -> None:
        """Without `trial` it marks the stored threshold, wherever the user has moved the cut."""
        super().__init__(id=id)
        self.add_class("box")
        self.border_title = plain(self.TITLE)
        self._session, self._trial = session, trial
        self._curve: Curve | None = None
        self._shown: tuple[Calibration | None, str | None] = None, None

    def paint(self, result: Calibration, name: str, curve: Curve) -> None:
        raise NotImplementedError

    def mark(self, curve: Curve, threshold: float) -> Marks:
        raise NotImplementedError

    def threshold_at(self, curve: Curve, x: float, y: float) -> float:
        raise NotImplementedError

    def follow(self) -> None:
        """Catch up with the session. Only a new result or another model takes a redraw."""
        result, name = self._shown
        if result is self._session.result and name == self._session.model:
            self.move_marks()
        else:
            self.redraw()

    def draw(self) -> None:
        result, name = self._shown = self._session.result, self._session.model
        self._curve = result.models[name].curve if result and name else None
        if result and name and self._curve:
            self.paint(result, name, self._curve)
        else:
            text = "Needs labels of both kinds"
            self.put(((self.size.width - len(text)) // 2, self.size.height // 2), text, "$muted")

    def marks(self) -> Marks:
        result, name = self._shown
        if not (result and name and self._curve):
            return {}
        threshold = self._session.cut if self._trial else result.models[name].threshold
        return {} if threshold is None else self.mark(self._curve, threshold)

    @on(events.MouseDown)
    @on(events.MouseMove)
    def _pointed(self, event: events.MouseEvent) -> None:
        cell = event.get_content_offset(self)
        if self._curve and cell is not None and event.button == 1:
            wanted = self.threshold_at(self._curve, *self.value(cell))
            self.post_message(self.Picked(float(self._curve.thresholds[self._curve.index(wanted)])))


class Curves(Plot):
    TITLE = "Precision ↑  Recall →"

    def paint(self, result: Calibration, name: str, curve: Curve) -> None:
        colours, order = model_colours(result), plotted(result, name)
        curves = {m: _flagging(found) for m in order if (found := result.models[m].curve)}
        lowest = min(precision.min(initial=0.9) for precision, _ in curves.values())
        self.y_span = (np.floor(10 * lowest) / 10, 1.0)
        self.axes()
        for model, (precision, recall) in curves.items():
            if len(recall):
                # Steps, as average precision counts them. No cut lies on a slope between two.
                edges = np.append(0, recall).repeat(2)[1:-1]
                self.trace(edges, precision.repeat(2), colours[model])
        best = {
            model: [
                self.cell(point.recall, point.precision)
                for point in result.models[model].highlights
            ]
            for model in order
        }
        taken: set[Cell] = set()
        for model, points in best.items():
            taken.update(points)
            for point in points:
                self.put(point, "●", colours[model])
        for rank, point in enumerate(best[name], 1):
            if place := self._beside(point, taken):
                taken.update((place[0] + right, place[1]) for right in (-1, 0, 1))
                self.put(place, str(rank), f"bold {colours[name]}")

    def _beside(self, point: Cell, taken: set[Cell]) -> Cell | None:
        """Best points lie close together, so each number takes the nearest free cell."""
        x, y = point
        near = ((x + right, y + down) for down, right in product((-1, 1, -2, 2), (0, 1, 2, -1, -2)))
        return next((c for c in near if c not in taken and self.area.contains(*c)), None)

    def mark(self, curve: Curve, threshold: float) -> Marks:
        point = curve.at(threshold)
        return {self.cell(point.recall, point.precision): ("◆", _CUT)}

    def threshold_at(self, curve: Curve, x: float, y: float) -> float:
        precision, recall = curve.precision_recall()
        return float(curve.thresholds[np.argmin(np.hypot(recall - x, precision - y))])


class Distribution(Plot):
    TITLE = words("Rows by score:", _MATCHES, "and", _MISMATCHES)

    def paint(self, result: Calibration, name: str, curve: Curve) -> None:
        self.x_span = _span(curve.scores)
        left, _, _, height = self.area.corners
        scores = np.clip(curve.scores, *self.x_span)
        matches, mismatches = (
            np.histogram(scores, self.area.width, self.x_span, weights=np.diff(passed))[0]
            for passed in (curve.passed_matches, curve.passed_mismatches)
        )
        half = height // 2
        # Each class fills its own half, or a rare one could not be seen.
        self.y_span = (0, height)
        peaks = (height - 0.5, matches.max()), (height - half - 0.5, mismatches.max())
        self.axes(y_ticks=[(y, _short(peak)) for y, peak in peaks])
        for counts, floor, rows, style in [
            (matches, half, half, "$success"),
            (mismatches, height, height - half, "$error"),
        ]:
            eighths = np.ceil(np.round(counts / (counts.max() or 1) * (8 * rows - 4), 1))
            for level in range(rows):
                filled = np.clip(eighths - 8 * level, 0, 8).astype(int)
                self.put((left, floor - 1 - level), "".join(_RISING[n] for n in filled), style)

    def mark(self, curve: Curve, threshold: float) -> Marks:
        x, _ = self.cell(threshold, 0)
        return {(x, y): ("│", _CUT) for y in range(self.area.height)}

    def threshold_at(self, curve: Curve, x: float, y: float) -> float:
        return x


class RowByRow(Plot):
    """Labelled rows from left to right, mismatches first, with a dot for each model's score."""

    TITLE = words("Scores row by row:", _MISMATCHES, "then", _MATCHES)

    def paint(self, result: Calibration, name: str, curve: Curve) -> None:
        assert self._session.analysis
        browser = self._session.analysis.browser
        sides = [np.flatnonzero(browser.labels == label) for label in (MISMATCH, MATCH)]
        ranked = np.concatenate(
            [s[np.argsort(browser.scores[name][s], kind="stable")] for s in sides]
        )
        places = np.arange(0, len(ranked), len(ranked) // (2 * self.area.width) + 1)
        scores = {m: browser.scores[m][ranked[places]] for m in plotted(result, name)}
        self.x_span = (-0.5, max(len(ranked), 1) - 0.5)
        self.y_span = _span(np.concatenate([curve.scores[[0, -1]], *scores.values()]))
        self.axes(x_ticks=[])
        left, _, right, bottom = self.area.corners
        divide, _ = self.cell(len(sides[0]) - 0.5, 0)
        for start, end, side, style in [
            (left, divide, sides[0], "$error"),
            (divide, right, sides[1], "$success"),
        ]:
            self.put((start, bottom), "━" * (end - start), style)
            self.put(
                (start, bottom + 1),
                count(len(side), "row").center(end - start)[: end - start],
                style,
            )
        for model in scores:
            known = np.isfinite(scores[model])
            dots = np.column_stack(self.place(places[known], scores[model][known]))
            colour = self.ink(model_colours(result)[model])
            if model == name:
                self.set_pixels(dots.astype(int).tolist(), "•", colour)
            else:
                self.set_hires_pixels(dots.tolist(), style=colour)

    def mark(self, curve: Curve, threshold: float) -> Marks:
        _, y = self.cell(0, threshold)
        across = range(self.area.x, self.area.right)
        return {(x, y): ("─", _CUT) for x in across if self.get_pixel(x, y)[0] == " "}

    def threshold_at(self, curve: Curve, x: float, y: float) -> float:
        return y


def _flagging(curve: Curve) -> tuple[Floats, Floats]:
    """Precision and recall at the cuts that catch anything, by rising recall."""
    precision, recall = curve.precision_recall(
        slice(None, None, 1 if curve.positive == "match" else -1)
    )
    return precision[recall > 0], recall[recall > 0]


def _span(values: Floats) -> Span:
    """The range of the scores, without the lone lowest one that blank responses are given."""
    distinct = np.unique(values[np.isfinite(values)])
    stray = len(distinct) > 10 and distinct[1] - distinct[0] > (distinct[-1] - distinct[1]) / 2
    low, high = float(distinct[int(stray)]), float(distinct[-1])
    margin = 0.02 * (high - low) or 0.5
    return low - margin, high + margin


def _short(rows: float) -> str:
    return f"{rows:.0f}" if rows < 10_000 else f"{rows / 1000:.0f}k"
