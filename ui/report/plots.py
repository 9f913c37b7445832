"""The report's plots. Names stay out of the SVG: the page sets them as ordinary text."""

import io
import re
import warnings
from collections.abc import Mapping
from itertools import cycle

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...workflow.calibration.curve import Curve
from ...workflow.calibration.result import ModelResult

COLOURS = ("#2456a6", "#c2571a", "#7a3fa0", "#12806a", "#b02a5b", "#8a6d00", "#3d8fc4", "#59616e")
DASHES = ("solid", "dashed", "dotted", "dashdot")
_INK, _MUTED, _RULE = "#1b2330", "#5b6575", "#dfe3ea"
_RIGHT, _WRONG = "#12806a", "#c2571a"
_WIDE_FONTS = re.compile("CJK|Han Sans|YaHei|JhengHei|PingFang|Hiragino|WenQuanYi|Arial Unicode")


def precision_recall(model: ModelResult, curve: Curve, colour: str) -> Figure:
    figure, axes = _precision_recall_frame(curve, (4.4, 3.3))
    _draw_curve(axes, curve, colour, "solid")
    if model.chance_precision is not None:
        axes.axhline(model.chance_precision, color=_MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
        height = model.chance_precision + (0.02 if model.chance_precision < 0.1 else -0.06)
        axes.text(0.02, height, "chance", color=_MUTED, fontsize=8)
    if model.threshold is not None and model.point:
        here = model.point.recall, model.point.precision
        axes.plot(*here, "o", markersize=13, color=_INK, fillstyle="none", clip_on=False)
    # The best points often all but coincide, so their numbers fan out toward the middle.
    for rank, best in enumerate(model.highlights, 1):
        across = -1 if best.recall > 0.3 else 1
        up = -1 if best.precision > 0.35 else 1
        axes.plot(best.recall, best.precision, "o", markersize=4, color=colour, clip_on=False)
        axes.annotate(
            str(rank),
            (best.recall, best.precision),
            (across * (66 - 18 * rank), up * (26 + 7 * rank)),
            textcoords="offset points",
            ha="center",
            va="center",
            color="white",
            fontsize=8,
            fontweight="bold",
            bbox={"boxstyle": "circle,pad=0.3", "facecolor": colour, "edgecolor": "none"},
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.6},
            annotation_clip=False,
        )
    return figure


def all_curves(curves: Mapping[str, Curve], colours: Mapping[str, str]) -> Figure:
    figure, axes = _precision_recall_frame(next(iter(curves.values())), (8.8, 3.3))
    for (name, curve), dashes in zip(curves.items(), cycle(DASHES)):
        _draw_curve(axes, curve, colours[name], dashes)
    return figure


def distributions(model: ModelResult, curve: Curve) -> Figure:
    """Matches above the axis and mismatches below, each as shares of its own kind."""
    figure, axes = _frame("score", "share of each kind", (4.4, 2.7))
    kinds = np.diff(curve.passed_matches), np.diff(curve.passed_mismatches)
    shares = [rows / rows.sum() for rows in kinds]
    ends = np.quantile(curve.scores, [0.005, 0.995], weights=sum(shares), method="inverted_cdf")
    cut = [] if model.threshold is None else [model.threshold]
    edges = np.histogram_bin_edges([*ends, *cut], 32)
    for share, side, colour in zip(shares, (1, -1), (_RIGHT, _WRONG), strict=True):
        heights, _ = np.histogram(curve.scores.clip(edges[0], edges[-1]), edges, weights=share)
        axes.stairs(side * heights, edges, fill=True, color=colour, alpha=0.8)
    axes.margins(x=0.03, y=0.18)
    axes.yaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    for text, height, colour in (("right answers", 0.93, _RIGHT), ("wrong answers", 0.03, _WRONG)):
        axes.text(0.02, height, text, transform=axes.transAxes, color=colour, fontsize=8.5)
    for threshold in cut:
        axes.axvline(threshold, color=_INK, linewidth=1.2)
        sides = "fail  |  pass" if model.operator == ">=" else "pass  |  fail"
        above = axes.get_xaxis_transform()
        for word, align in zip(sides.split("|"), ("right", "left"), strict=True):
            word = word.replace(" ", "\N{NO-BREAK SPACE}")
            axes.text(threshold, 1.02, word, transform=above, ha=align, color=_INK, fontsize=8.5)
    return figure


def as_svg(figure: Figure) -> str:
    """An element to place in a page that holds others like it."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(text, format="svg", transparent=True)
    element = text.getvalue()[text.getvalue().index("<svg") :]
    unwanted = r' xmlns(:\w+)?="[^"]*"|(?<=<g) id="[^"]*"|<metadata>.*?</metadata>'
    return re.sub(unwanted, "", element, flags=re.DOTALL)


def as_png(figure: Figure, title: str, legend: tuple[str, ...] = ()) -> bytes:
    """A picture that stands alone, so it gets the names that the page would have given it."""
    wide = sorted(filter(_WIDE_FONTS.search, font_manager.get_font_names()))
    families, axes = ["DejaVu Sans", *wide[:1]], figure.axes[0]
    texts = [figure.suptitle(title, fontsize=10, color=_INK)]
    if legend:
        texts += axes.legend(axes.lines, legend, frameon=False, fontsize=8.5).get_texts()
    for text in texts:
        text.set(parse_math=False, fontfamily=families)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="png", dpi=200)
    return picture.getvalue()


def _frame(across: str, up: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.add_subplot()
    axes.set_xlabel(across, color=_MUTED, fontsize=8.5)
    axes.set_ylabel(up, color=_MUTED, fontsize=8.5)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=8, labelcolor=_MUTED)
    axes.grid(color=_RULE, linewidth=0.6)
    axes.set_axisbelow(True)
    return figure, axes


def _precision_recall_frame(curve: Curve, size: tuple[float, float]) -> tuple[Figure, Axes]:
    if curve.positive == "match":
        words = "recall: right answers that pass", "precision: passes that are right"
    else:
        words = "recall: wrong answers that fail", "precision: fails that are wrong"
    figure, axes = _frame(*words, size)
    axes.set(xlim=(0, 1.01), ylim=(0, 1.03))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure, axes


def _draw_curve(axes: Axes, curve: Curve, colour: str, dashes: str) -> None:
    precision, recall = curve.precision_recall()
    drawn = recall > 0  # A cut that flags nothing has no precision.
    axes.plot(recall[drawn], precision[drawn], color=colour, linewidth=1.7, linestyle=dashes)
