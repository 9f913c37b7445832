"""The options that name a file's columns, for every command that reads one."""

from typing import Annotated

import typer

from ...errors import InputError


def _column(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="COLUMN", help=help)
    return option


Id = Annotated[str | None, _column("The rows' ids. '' makes them from the texts.")]
Question = Annotated[str | None, _column("The questions, which labellers see.")]
Reference = Annotated[str | None, _column("The reference, or a list of them.")]
Response = Annotated[str | None, _column("The responses to judge.")]
Group = Annotated[str | None, _column("A group, such as the answering model.")]
Label = Annotated[str | None, _column("People's labels, such as 1/0 or pass/fail.")]
Match = Annotated[
    list[str] | None,
    typer.Option(
        metavar="WORD", help="A label that means a match; others then do not. Repeatable."
    ),
]
Sheet = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The workbook's sheet, or the path of a list in JSON."),
]
Scores = Annotated[
    list[str] | None,
    typer.Option("--score", metavar="MODEL=COLUMN", help="A ready score. May be repeated."),
]
Distances = Annotated[
    list[str] | None,
    typer.Option("--distance", metavar="MODEL=COLUMN", help="A score where lower is closer."),
]


def named(pairs: list[str] | None) -> dict[str, str]:
    """Columns by model. A bare COLUMN is its model's name too."""
    found: dict[str, str] = {}
    for pair in pairs or ():
        model, equals, column = (part.strip() for part in pair.rpartition("="))
        model = model if equals else column
        if not (model and column):
            raise InputError(f"Write MODEL=COLUMN, not {pair!r}.")
        if found.setdefault(model, column) != column:
            raise InputError(f"{model} is given two columns, {found[model]} and {column}.")
    return found
