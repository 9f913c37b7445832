"""One self-contained page for whoever must approve a threshold."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from ... import __version__
from ...errors import InputError
from ...workflow.browsing import Browser, Entry, Filter
from ...workflow.calibration.result import Calibration
from ...workflow.export.snapshot import snapshot
from ...workflow.files import replace_file
from ...workflow.labelling import wording
from ...workflow.labelling.agreement import agreement
from .. import text
from . import plots

if TYPE_CHECKING:
    from ...workflow.workspace import Workspace

COMMON_DEFAULT = 0.8
"""What is audited when the user names no threshold of their own."""

_EXAMPLES = 4


@dataclass(frozen=True)
class Report:
    path: str
    plots: tuple[str, ...]
    recommended: str | None


class _Plot(NamedTuple):
    figure: Figure
    title: str
    legend: tuple[str, ...] = ()


def write_report(
    workspace: "Workspace",
    path: str | PathLike[str],
    *,
    at: float | None = None,
    by_group: bool = False,
    png: str | PathLike[str] | None = None,
) -> Report:
    """`at` is the threshold in use today, and `png` a folder to save the plots in as well."""
    result, audited, browser = snapshot(
        workspace,
        lambda: (
            workspace.calibrate(by_group=by_group),
            workspace.calibrate(at=COMMON_DEFAULT if at is None else at),
            Browser(workspace.store),
        ),
    )
    names = sorted(result.models, key=lambda name: name != result.recommended)
    colours = dict(zip(names, cycle(plots.COLOURS)))
    drawn = dict(_draw(result, colours))
    identities = {model.name: model.identity for model in workspace.models()}
    page = _template().render(
        result=result,
        models={name: result.models[name] for name in names},
        identities=identities,
        audits={
            name: audit
            for name in names
            if (audit := audited.models[name].audit)
            and (
                at is not None
                or (identities[name]["kind"] != "lexical" and result.models[name].operator == ">=")
            )
        },
        at=at,
        colours=colours,
        dashes=plots.DASHES,
        svg={key: Markup(plots.as_svg(plot.figure)) for key, plot in drawn.items()},
        examples=_examples(result, browser),
        agreement=agreement(workspace.store),
        question=wording.read(workspace.store).question,
        source=workspace.path.name,
        today=date.today(),
        version=__version__,
    )
    saved = () if png is None else tuple(_save_plots(drawn, Path(png).expanduser()))
    replace_file(path, page)
    return Report(str(path), saved, result.recommended)


def _draw(result: Calibration, colours: dict[str, str]) -> Iterator[tuple[tuple[str, str], _Plot]]:
    curves = {name: curve for name in colours if (curve := result.models[name].curve)}
    for name, curve in curves.items():
        model, title = result.models[name], text.printable(name)
        yield ("curve", name), _Plot(plots.precision_recall(model, curve, colours[name]), title)
        yield ("scores", name), _Plot(plots.distributions(model, curve), title)
    if len(curves) > 1:
        legend = tuple(map(text.printable, curves))
        yield ("curves", ""), _Plot(plots.all_curves(curves, colours), "All models", legend)


def _save_plots(drawn: dict[tuple[str, str], _Plot], folder: Path) -> Iterator[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for number, ((kind, name), plot) in enumerate(drawn.items(), 1):
        words = re.findall(r"\w+", name[:60])
        file = folder / ("-".join([f"{number:02}", kind, *words]) + ".png")
        replace_file(file, plots.as_png(*plot))
        yield str(file)


def _examples(result: Calibration, browser: Browser) -> dict[Filter, list[Entry]]:
    """The recommended model's worst mistakes, each row judged by the cut that applies to it."""
    if (name := result.recommended) is None:
        return {}
    model = result.models[name]
    own = {group: found.threshold for group, found in model.groups.items() if result.by_group}

    def worst(kind: Filter) -> list[Entry]:
        found: dict[str, Entry] = {}
        for cut in dict.fromkeys([model.threshold, *own.values()]):
            for entry in browser.entries(browser.find(kind, name, cut)[:1000]):
                if own.get(entry.row.group or "", model.threshold) == cut:
                    found.setdefault(entry.row.key, entry)
        closest_first = (kind == "wrongly_passed") == (model.operator == ">=")
        ranked = sorted(found.values(), key=lambda e: e.scores[name], reverse=closest_first)
        return ranked[:_EXAMPLES]

    return {"wrongly_passed": worst("wrongly_passed"), "wrongly_failed": worst("wrongly_failed")}


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Callable[..., str]] = {
        "percent": text.percent,
        "count": text.count,
        "whole": "{:,.0f}".format,
        "exact": lambda number: repr(float(number)),
    }
    environment.filters.update(filters)
    return environment.get_template("page.html")


def _visible(value: Any) -> Any:
    """Control characters in a user's text are spelt out, so they cannot reorder the page."""
    return text.printable(value) if type(value) is str else value
