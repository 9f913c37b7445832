"""The report's plots."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...workflow.stats.blend.explanation import Tradeoff
from ...workflow.stats.calibration.result import ModelResult
from ...workflow.stats.curve import Curve
from ...workflow.stats.pool import Floats
from .pictures import INK, MUTED, Picture, frame, picture

FAINT = "#b8bfcb"
COLOURS = ("#2456a6", "#7a3fa0", "#b02a5b", "#8a6d00", "#3d8fc4", "#59616e", "#12806a", "#c2571a")
DASHES = ("solid", "dashed", "dotted", "dashdot")
"""One for each leading model in the plot of all curves. The other models are drawn faint."""
_RIGHT, _WRONG = "#12806a", "#c2571a"
_BINS = 32
_RESOLUTION = 2000
"""Points of a curve that share a cell of a grid this fine are drawn as one."""


def draw(
    models: Mapping[str, ModelResult], colours: Mapping[str, str]
) -> Iterator[tuple[tuple[str, str], Picture]]:
    """Each plot, by its kind and its model."""
    curves = {name: model.curve for name, model in models.items() if model.curve}
    floor = _precision_floor(curves.values())
    for rank, (name, curve) in enumerate(curves.items(), 1):
        for kind, figure in (
            ("curve", _precision_recall(models[name], curve, colours[name], floor)),
            ("scores", _distributions(models[name], curve)),
        ):
            yield (kind, name), picture(figure, f"{kind}-{rank}", name)
    if len(curves) > 1:
        yield ("curves", ""), _all_curves(curves, colours, floor)


def summary(models: Mapping[str, ModelResult], colours: Mapping[str, str]) -> dict[str, Picture]:
    """Every curve in one plot, and the first model's scores, each by what it shows."""
    curves = {name: model.curve for name, model in models.items() if model.curve}
    if not curves:
        return {}
    name, floor = next(iter(curves)), _precision_floor(curves.values())
    scores = picture(_distributions(models[name], curves[name]), "scores", name)
    return {
        "Precision against recall for every model": _all_curves(curves, colours, floor),
        f"Scores of right and wrong answers under {name}": scores,
    }


def tradeoff_plot(tradeoff: Tradeoff) -> Picture:
    """The cascade's errors, from the blend alone at the left to the costly model alone."""
    figure, axes = frame("responses sent to the costly model", "decided wrongly")
    sent, errors = np.array([(each.share_sent, each.error) for each in tradeoff.options]).T
    axes.plot(sent, errors, color=COLOURS[0], linewidth=1.7)
    chosen = tradeoff.chosen.share_sent, tradeoff.chosen.error
    axes.plot(*chosen, "o", markersize=13, color=INK, fillstyle="none", clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, max(1.15 * errors.max(), 0.05)))
    _in_percent(axes)
    return picture(figure, "cascade", "Calls and errors")


def _precision_floor(curves: Iterable[Curve]) -> float:
    """Where every plot's precision axis starts: a round figure somewhat under chance."""
    chance = min((_steps(curve)[1][-1] for curve in curves), default=0.0)
    return max(0.0, float(np.floor(10 * chance - 1)) / 10)


def _precision_recall(model: ModelResult, curve: Curve, colour: str, floor: float) -> Figure:
    figure, axes = _precision_recall_frame(curve, floor)
    axes.plot(*_steps(curve), color=colour, linewidth=1.7, drawstyle="steps-pre")
    if (chance := model.chance_precision) is not None:
        axes.axhline(chance, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
        offset = (6, 4 if chance < 0.1 else -11)
        axes.annotate(
            "chance", (0, chance), offset, textcoords="offset points", color=MUTED, size=10
        )
    if model.threshold is not None and model.point and model.point.precision > floor:
        here = model.point.recall, model.point.precision
        axes.plot(*here, "o", markersize=13, color=INK, fillstyle="none", clip_on=False)
    # The best points often all but coincide, so their numbers fan out toward the middle.
    by_recall = sorted(enumerate(model.highlights, 1), key=lambda ranked: ranked[1].recall)
    for place, (rank, best) in enumerate(by_recall):
        across = 20 * place + (-52 if best.recall > 0.3 else 12)
        up = -1 if best.precision > floor + 0.35 * (1 - floor) else 1
        axes.plot(best.recall, best.precision, "o", markersize=4, color=colour, clip_on=False)
        axes.annotate(
            str(rank),
            (best.recall, best.precision),
            (across, up * (33 + 7 * place)),
            textcoords="offset points",
            ha="center",
            va="center",
            color="white",
            fontsize=9,
            fontweight="bold",
            bbox={"boxstyle": "circle,pad=0.3", "facecolor": colour, "edgecolor": "none"},
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.6},
            annotation_clip=False,
        )
    return figure


def _all_curves(curves: Mapping[str, Curve], colours: Mapping[str, str], floor: float) -> Picture:
    figure, axes = _precision_recall_frame(next(iter(curves.values())), floor)
    for (name, curve), dashes in zip(curves.items(), DASHES, strict=False):
        axes.plot(*_steps(curve), color=colours[name], lw=1.7, ls=dashes, drawstyle="steps-pre")
    for curve in list(curves.values())[len(DASHES) :]:
        axes.plot(*_steps(curve), color=FAINT, lw=0.8, drawstyle="steps-pre", zorder=1)
    return picture(figure, "curves", "All models", tuple(curves)[: len(DASHES)])


def _distributions(model: ModelResult, curve: Curve) -> Figure:
    """Matches above the axis and mismatches below, each as shares of its own kind."""
    figure, axes = frame("score", "share of each kind")
    kinds = np.diff(curve.passed_matches), np.diff(curve.passed_mismatches)
    shares = [rows / rows.sum() for rows in kinds]
    edges = _edges(curve.scores, shares[0] + shares[1], model.threshold)
    for share, side, colour in zip(shares, (1, -1), (_RIGHT, _WRONG), strict=True):
        heights, _ = np.histogram(curve.scores.clip(edges[0], edges[-1]), edges, weights=share)
        axes.stairs(side * heights, edges, fill=True, color=colour, alpha=0.8)
    axes.margins(x=0.03, y=0.18)
    axes.locator_params("x", nbins=6)
    axes.locator_params("y", steps=[1, 2, 5, 10])
    axes.yaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    if (threshold := model.threshold) is not None:
        axes.axvline(threshold, color=INK, linewidth=1.2)
        words = ("fail", "pass") if model.operator == ">=" else ("pass", "fail")
        top = axes.get_xaxis_transform()
        for word, align, shift in zip(words, ("right", "left"), (-4, 4), strict=True):
            axes.annotate(word, (threshold, 1), (shift, 3), top, "offset points", ha=align, size=10)
    on_left = threshold is None or threshold > edges.mean()
    across, align = (0.02, "left") if on_left else (0.98, "right")
    for text, up, colour in (("right answers", 0.93, _RIGHT), ("wrong answers", 0.03, _WRONG)):
        axes.text(across, up, text, transform=axes.transAxes, ha=align, color=colour, size=10)
    return figure


def _edges(scores: Floats, weights: Floats, threshold: float | None) -> Floats:
    """Bins over all but the outliers. One edge is the threshold, so that no bar straddles it."""
    reached = np.cumsum(weights)  # A curve's scores are in order.
    ends = np.sort(scores[np.searchsorted(reached, reached[-1] * np.array([0.005, 0.995]))])
    anchor = ends[0] if threshold is None else threshold
    low, high = min(ends[0], anchor), max(ends[1], anchor)
    width = (high - low or 1) / _BINS
    first, last = np.floor((np.array([low, high]) - anchor) / width)
    return np.asarray(anchor + width * np.arange(first, last + 2))


def _steps(curve: Curve) -> tuple[Floats, Floats]:
    """Recall and precision, by rising recall. No threshold reaches a point between two steps."""
    order = slice(None, None, 1 if curve.positive == "match" else -1)
    precision, recall = (values[order] for values in curve.precision_recall())
    flagging = recall > 0  # A cut that flags nothing has no precision.
    precision, recall = precision[flagging], recall[flagging]
    moves = [np.diff((_RESOLUTION * axis).astype(np.int16)) != 0 for axis in (precision, recall)]
    drawn = np.append(moves[0] | moves[1], True)
    return np.append(0.0, recall[drawn]), np.append(precision[0], precision[drawn])


def _precision_recall_frame(curve: Curve, floor: float) -> tuple[Figure, Axes]:
    if curve.positive == "match":
        words = "recall: right answers that pass", "precision: passes that are right"
    else:
        words = "recall: wrong answers that fail", "precision: fails that are wrong"
    figure, axes = frame(*words)
    axes.set(xlim=(0, 1.01), ylim=(floor, 1 + 0.03 * (1 - floor)))
    _in_percent(axes)
    return figure, axes


def _in_percent(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
