"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Json, open_workspace, say, say_json


def report(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    at: Annotated[
        float | None, typer.Option(metavar="THRESHOLD", help="Audit the threshold in use today.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model that --at is meant for.")] = None,
    by_group: Annotated[
        bool, typer.Option("--by-group", help="Give each group its own threshold.")
    ] = False,
    examples: Annotated[
        bool, typer.Option(help="Quote rows. Without them the page holds none of their texts.")
    ] = True,
    png: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also save each plot here as a PNG.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write one page, which needs no network, for whoever approves the threshold."""
    with open_workspace(context) as workspace:
        from ..report.page import write_report

        written = write_report(
            workspace, output, at=at, model=model, by_group=by_group, examples=examples, png=png
        )
    if as_json:
        say_json(vars(written))
    else:
        say(f"{written.decision} Wrote {', '.join((written.path, *written.plots))}.")
