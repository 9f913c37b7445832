"""Drawing the report's plots, filling its page and writing it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from os import PathLike
from pathlib import Path

from ...errors import InputError
from ...version import __version__
from ...workflow.common.arguments import file_path
from ...workflow.common.outputs import check_output, write_output
from ...workflow.scorers.registry import traits_of
from ...workflow.workspace import Workspace
from ...workflow.workspace.snapshot import snapshot
from ..tradeoff import listed_options
from . import plots, system_plots
from .contents import read_contents
from .decision import caveats, decide
from .pictures import Picture
from .templates import environment


@dataclass(frozen=True)
class Report:
    path: str
    plots: tuple[str, ...]
    recommended: str | None
    decision: str
    """The page's headline, such as "Approve."."""


def write_report(
    workspace: Workspace,
    path: str | PathLike[str],
    *,
    at: float | None = None,
    model: str | None = None,
    by_group: bool = False,
    examples: bool = True,
    png: str | PathLike[str] | None = None,
) -> Report:
    """See `Workspace.report`."""
    check_output(path, "report")
    folder = None if png is None else Path(file_path("png", png)).expanduser()
    if examples not in (True, False):  # A text such as "no" must not publish the rows.
        raise InputError(f"examples must be True or False, not {examples!r:.60}.")
    contents = snapshot(workspace, lambda: read_contents(workspace, at, model, by_group, examples))
    result = contents.result
    models = {name: result.models[name] for name in result.ranking()}
    colours = dict(zip(models, cycle(plots.COLOURS)))
    pictures = dict(plots.draw(models, colours))
    if contents.rates.overall.labels:
        pictures["rates", ""] = system_plots.rates_plot(contents.rates)
        if contents.comparison:
            pictures["difference", ""] = system_plots.difference_plot(contents.comparison)
    if contents.tradeoff:
        pictures["tradeoff", ""] = plots.tradeoff_plot(contents.tradeoff)
    decision = decide(result, contents.agreement)
    template = environment().get_template("page.html")
    page = template.render(
        vars(contents),
        models=models,
        decision=decision,
        notes=caveats(result),
        meanings={name: traits_of(contents.identities[name]).meaning for name in models},
        cascade_options=listed_options(contents.tradeoff) if contents.tradeoff else [],
        at=at,
        colours=colours,
        dashes=plots.DASHES,
        faint=plots.FAINT,
        pictures=pictures,
        source=workspace.path.name,
        today=date.today(),
        version=__version__,
    )
    saved = () if folder is None else tuple(_save(pictures.values(), folder))
    write_output(path, "report", page)
    return Report(str(path), saved, result.recommended, decision.headline)


def _save(pictures: Iterable[Picture], folder: Path) -> Iterator[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for each in pictures:
        write_output(folder / each.file_name, "plot", each.png)
        yield str(folder / each.file_name)
