"""Results as tables and plots, for Jupyter and other front ends that call `_repr_html_`.

The workflow's result classes know nothing of presentation, so the method is attached to them
here. Templates and matplotlib are loaded only once a result is displayed.
"""

from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

from ...workflow.labelling.agreement import Agreement
from ...workflow.stats.calibration.result import Calibration
from ...workflow.stats.rates.result import Rates, SystemComparison
from ...workflow.workspace.history import History
from ...workflow.workspace.status import Status


def attach_displays() -> None:
    displays: dict[Any, Callable[[Any], str]] = {
        Calibration: _calibration,
        Rates: _rates,
        SystemComparison: _comparison,
        History: lambda history: _render("history", history),
        Status: lambda status: _render("status", status),
        Agreement: lambda agreement: _render("agreement", agreement),
    }
    for result_class, display in displays.items():
        result_class._repr_html_ = display


def _calibration(result: Calibration) -> str:
    from ..report import plots

    models = {name: result.models[name] for name in result.ranking()}
    colours = dict(zip(models, cycle(plots.COLOURS)))
    return _render("calibration", result, models, plots.summary(models, colours))


def _rates(rates: Rates) -> str:
    from ..report.system_plots import rates_plot

    return _render("rates", rates, rates_plot(rates))


def _comparison(comparison: SystemComparison) -> str:
    from ..report.system_plots import difference_plot

    return _render("comparison", comparison, difference_plot(comparison))


def _render(macro: str, *arguments: object) -> str:
    from ..report.templates import environment

    macros = environment(Path(__file__).parent).get_template("displays.html").module
    # The classes keep MathJax from reading a user's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{getattr(macros, macro)(*arguments)}</div>'
