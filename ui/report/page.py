"""Gathering what the report shows, and writing it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from ... import __version__
from ...errors import InputError
from ...workflow.browsing import Browser
from ...workflow.calibration.result import ModelResult
from ...workflow.export.document import ranking
from ...workflow.export.snapshot import snapshot
from ...workflow.files import replace_file
from ...workflow.labelling import wording
from ...workflow.labelling.agreement import agreement
from .. import text
from . import plots
from .examples import examples
from .pictures import Picture, picture

if TYPE_CHECKING:
    from ...workflow.workspace import Workspace

COMMON_DEFAULT = 0.8
"""What is audited, for embedding scores, when the user names no threshold of their own."""


@dataclass(frozen=True)
class Report:
    path: str
    plots: tuple[str, ...]
    recommended: str | None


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
    models = {name: result.models[name] for name in ranking(result)}
    identities = {model.name: model.identity for model in workspace.models()}
    audits = {
        name: audit
        for name, model in models.items()
        if (audit := audited.models[name].audit)
        and (at is not None or (identities[name]["kind"] != "lexical" and model.operator == ">="))
    }
    colours = dict(zip(models, cycle(plots.COLOURS)))
    pictures = dict(_draw(models, colours))
    page = _template().render(
        result=result,
        models=models,
        identities=identities,
        audits=audits,
        at=at,
        colours=colours,
        dashes=plots.DASHES,
        pictures=pictures,
        examples=examples(result, browser),
        agreement=agreement(workspace.store),
        question=wording.read(workspace.store).question,
        source=workspace.path.name,
        today=date.today(),
        version=__version__,
    )
    saved = () if png is None else tuple(_save(pictures.values(), Path(png).expanduser()))
    replace_file(path, page)
    return Report(str(path), saved, result.recommended)


def _draw(
    models: dict[str, ModelResult], colours: dict[str, str]
) -> Iterator[tuple[tuple[str, str], Picture]]:
    """Each plot, by its kind and its model."""
    curves = {name: model.curve for name, model in models.items() if model.curve}
    floor = plots.precision_floor(curves.values())
    for rank, (name, curve) in enumerate(curves.items(), 1):
        for kind, figure in (
            ("curve", plots.precision_recall(models[name], curve, colours[name], floor)),
            ("scores", plots.distributions(models[name], curve)),
        ):
            yield (kind, name), picture(figure, f"{kind}-{rank}", name)
    if len(curves) > 1:
        figure = plots.all_curves(curves, colours, floor)
        yield ("curves", ""), picture(figure, "curves", "All models", tuple(curves))


def _save(pictures: Iterable[Picture], folder: Path) -> Iterator[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for each in pictures:
        replace_file(folder / each.file_name, each.png)
        yield str(folder / each.file_name)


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
