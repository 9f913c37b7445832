"""Regret against labels spent."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from .study import UNIFORM, UNIFORM_BUDGETS, Study

_SMOOTHED = "uniform, logistic"


def plot(study: Study, budgets: Sequence[int], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    sizes = [size for size in UNIFORM_BUDGETS if size <= 1000]
    for peer, colour in ((UNIFORM, "#888888"), (_SMOOTHED, "#e08a1e")):
        regrets = [np.mean([study.theirs(n, peer, size) for n in study.real]) for size in sizes]
        axes.loglog(sizes, regrets, "o-", color=colour, label=peer)
    ours = [np.mean([study.ours(n, budget).regret for n in study.real]) for budget in budgets]
    axes.loglog(budgets, ours, "o-", color="#1f6fd0", linewidth=2.5, label="Cutline")
    for axis, ticks in (
        (axes.xaxis, [50, 100, 200, 400, 1000]),
        (axes.yaxis, [0.1, 0.2, 0.5, 1, 2]),
    ):
        axis.set_ticks(ticks, [f"{tick:,g}" for tick in ticks])
        axis.set_minor_formatter(NullFormatter())
    axes.set(xlabel="labels", ylabel="points of F1 lost against the best cut")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=130)
