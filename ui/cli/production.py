"""Commands that take thresholds out of the workspace and put them to use."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ...workflow.files import replace_file
from ..text import printable
from .common import Json, open_workspace, remark, say, say_json

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Models = Annotated[
    list[str] | None, typer.Option("--model", metavar="NAME", help="Only this model. Repeatable.")
]
ByGroup = Annotated[bool, typer.Option("--by-group", help="Fit a cut for each group.")]


def export(
    context: typer.Context,
    format: Annotated[
        str,
        typer.Option(
            help="json, yaml, csv, env, sql, promptfoo, llamaindex, ragas, langchain or autoevals."
        ),
    ] = "json",
    output: Output = None,
    model: Models = None,
    by_group: ByGroup = False,
    as_json: Json = False,
) -> None:
    """Write the thresholds as data, or as another tool's configuration."""
    with open_workspace(context) as workspace:
        exported = workspace.export(output, format=format, model=model, by_group=by_group)
    if as_json and (output or format != "json"):
        say_json(exported.to_dict())
        return
    if not output:
        _write_out([exported.text])
    for sentence in exported.summary():
        (say if output else remark)(sentence)


def export_labels(
    context: typer.Context,
    format: Annotated[
        str | None, typer.Option(help="csv, or jsonl for exact texts. [default: by -o, or csv]")
    ] = None,
    output: Output = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON list.")] = False,
) -> None:
    """Write the labelled rows with their texts and weights."""
    with open_workspace(context) as workspace:
        format = "json" if as_json else format or _table_format(output)
        _write_out(workspace.export_labels(format), output)


def report(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    at: Annotated[
        float | None, typer.Option(metavar="THRESHOLD", help="Audit the threshold in use today.")
    ] = None,
    by_group: ByGroup = False,
    png: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also save each plot here as a PNG.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write one page, which needs no network, for whoever approves the threshold."""
    with open_workspace(context) as workspace:
        from ..report.page import write_report

        written = write_report(workspace, output, at=at, by_group=by_group, png=png)
    if as_json:
        say_json(vars(written))
    else:
        say(f"Wrote {', '.join((written.path, *written.plots))}.")


def _table_format(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    return {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}.get(suffix, "csv")


def _write_out(pieces: Iterable[str], output: Path | None = None) -> None:
    """Exact text for a file or a pipe, and nothing that could steer a terminal."""
    if output:
        replace_file(output, pieces)
    else:
        sys.stdout.writelines(map(printable, pieces) if sys.stdout.isatty() else pieces)
        sys.stdout.flush()
