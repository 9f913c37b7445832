"""Commands that take thresholds out of the workspace and put them to use."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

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


def _write_out(pieces: Iterable[str]) -> None:
    """Exact UTF-8 for a file or a pipe, and nothing that could steer a terminal."""
    if sys.stdout.isatty():
        pieces = map(printable, pieces)
    sys.stdout.writelines(pieces)
    sys.stdout.flush()
