"""Gathering what the report shows, and writing it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import cycle
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ... import __version__
from ...errors import InputError
from ...workflow.common.arguments import file_path
from ...workflow.common.outputs import check_output, write_output
from ...workflow.dataset.browsing import Entry, Filter
from ...workflow.scorers.registry import traits_of
from ...workflow.stats.calibration.result import Calibration
from ...workflow.workspace.snapshot import snapshot
from .decision import decide
from .examples import worst_mistakes
from .templates import environment

if TYPE_CHECKING:
    from ...workflow.workspace import Workspace
    from .pictures import Picture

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
    examples: bool = True,
    png: str | PathLike[str] | None = None,
) -> Report:
    """`at` is the threshold in use today, and `png` a folder to save the plots in as well."""
    check_output(path, "report")
    folder = None if png is None else Path(file_path("png", png)).expanduser()

    def read() -> tuple[Calibration, dict[Filter, list[Entry]]]:
        result = workspace.calibrate(at=COMMON_DEFAULT if at is None else at, by_group=by_group)
        return result, worst_mistakes(result, workspace.browse()) if examples else {}

    result, mistakes = snapshot(workspace, read)
    models = {name: result.models[name] for name in result.ranking()}
    identities = {name: source["identity"] for name, source in workspace.model_sources().items()}
    traits = {name: traits_of(identities[name]) for name in models}
    audits = {
        name: audit
        for name, model in models.items()
        if (audit := model.audit) and (at is not None or traits[name].cosine)
    }
    agreement = workspace.agreement()
    from . import plots

    colours = dict(zip(models, cycle(plots.COLOURS)))
    pictures = dict(plots.draw(models, colours))
    page = (
        environment()
        .get_template("page.html")
        .render(
            result=result,
            models=models,
            identities=identities,
            meanings={name: each.meaning for name, each in traits.items()},
            audits=audits,
            at=at,
            colours=colours,
            dashes=plots.DASHES,
            faint=plots.FAINT,
            pictures=pictures,
            examples=mistakes,
            agreement=agreement,
            decision=decide(result, agreement),
            question=workspace.guidelines.question,
            source=workspace.path.name,
            today=date.today(),
            version=__version__,
        )
    )
    saved = () if folder is None else tuple(_save(pictures.values(), folder))
    write_output(path, "report", page)
    return Report(str(path), saved, result.recommended)


def _save(pictures: Iterable["Picture"], folder: Path) -> Iterator[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for each in pictures:
        write_output(folder / each.file_name, "plot", each.png)
        yield str(folder / each.file_name)
