"""Plots of the systems' true pass rates, and of the difference between two."""

from matplotlib.ticker import PercentFormatter

from ...workflow.stats.rates.result import Rates, SystemComparison
from ..text import printable
from .pictures import INK, MUTED, Picture, frame, picture, plain_text

_RATE, _GRADER = "#2456a6", "#c2571a"
_MOST_PLOTTED, _NAME_CHARACTERS = 30, 40


def rates_plot(rates: Rates) -> Picture:
    """A dot and an interval for each system, under its name, and a diamond for the grader's say."""
    listed = [*list(rates.groups.items())[:_MOST_PLOTTED], ("all responses", rates.overall)]
    figure, axes = frame("share of right answers", "", 0.7 + 0.4 * len(listed))
    for place, (name, rate) in enumerate(listed):
        colour = INK if rate is rates.overall else _RATE
        axes.plot([rate.low, rate.high], [place] * 2, color=colour, lw=2, clip_on=False)
        axes.plot(rate.value, place, "o", color=colour, clip_on=False)
        if rate.grader is not None:
            axes.plot(rate.grader, place, "D", color=_GRADER, fillstyle="none", clip_on=False)
        shown = " ".join(printable(name[:_NAME_CHARACTERS]).split())
        plain_text(axes.text(0, place - 0.25, shown, transform=axes.get_yaxis_transform(), size=10))
    axes.set(ylim=(len(listed) - 0.6, -0.7), yticks=[])
    axes.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return picture(figure, "rates", "True pass rates")


def difference_plot(comparison: SystemComparison) -> Picture:
    """B less A with its interval, over the margin within which the two are the same."""
    found, margin = comparison.difference, 100 * comparison.margin
    figure, axes = frame("B less A, in points", "", 1.1)
    axes.axvspan(-margin, margin, color=MUTED, alpha=0.15, lw=0)
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.plot([100 * found.low, 100 * found.high], [0, 0], color=_RATE, lw=2)
    axes.plot(100 * found.value, 0, "o", color=_RATE)
    reach = 1.15 * max(100 * abs(found.low), 100 * abs(found.high), margin, 1)
    axes.set(xlim=(-reach, reach), yticks=[])
    return picture(figure, "difference", "Difference in pass rate")
