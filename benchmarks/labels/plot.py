"""The regret of a uniform sample as it grows, against Cutline's."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cutline.workflow.stats.objective import DEFAULT_OBJECTIVE

from .runs import mean
from .study import BUDGET, UNIFORM_BUDGETS, Study

_BLUE, _GREY = "#1f6fd0", "#888888"


def plot(study: Study, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    uniform = study.uniform_curve(study.real, DEFAULT_OBJECTIVE)
    axes.plot(UNIFORM_BUDGETS, uniform, "o-", color=_GREY, label="a uniform sample's best point")
    ours = np.mean([mean(study.ours(name)).regret for name in study.real])
    axes.axhline(ours, color=_BLUE, linestyle=":")
    axes.plot(BUDGET, ours, "o", color=_BLUE, markersize=9, label=f"Cutline, with {BUDGET} labels")
    axes.set(xlabel="labels", ylabel="points of macro F1 lost against the best cut", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=130)
