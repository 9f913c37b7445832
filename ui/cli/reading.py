"""Commands that read files into a workspace."""

from typing import Annotated

import typer

from . import columns
from .common import Json, open_workspace, say_json, show_progress, tell


def import_files(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="- is standard input.")],
    run: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Name these responses. Their ids may repeat other runs'."
        ),
    ] = None,
    id: columns.Id = None,
    question: columns.Question = None,
    reference: columns.Reference = None,
    response: columns.Response = None,
    group: columns.Group = None,
    scores: columns.Scores = None,
    distances: columns.Distances = None,
    label: columns.Label = None,
    match: columns.Match = None,
    sheet: columns.Sheet = None,
    max_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Keep a uniform sample of N rows.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Read responses and their references, with any scores and labels.

    Takes CSV, TSV, JSON, JSON Lines, Excel and Parquet, gzipped or not, and the output of
    promptfoo, Ragas, DeepEval, Inspect, lm-eval-harness and LangSmith. Usual column names are
    recognised. A COLUMN may be a dotted path, such as output.choices.0.text.
    """
    by_model = columns.named(scores), columns.named(distances)
    with open_workspace(context, create=True) as workspace, show_progress() as progress:
        imported = workspace.import_file(
            *files,
            run=run,
            id=id,
            question=question,
            reference=reference,
            response=response,
            group=group,
            label=label,
            scores=by_model[0],
            distances=by_model[1],
            match=match or (),
            sheet=sheet,
            max_rows=max_rows,
            progress=progress,
        )
    return say_json(imported.to_dict()) if as_json else tell("\n".join(imported.summary()))


def import_labels(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="- is standard input.")],
    id: Annotated[str | None, typer.Option(metavar="COLUMN", help="The rows' ids.")] = None,
    label: columns.Label = None,
    match: columns.Match = None,
    run: Annotated[
        str | None, typer.Option(metavar="NAME", help="The run that the ids are of.")
    ] = None,
    sheet: columns.Sheet = None,
    random: Annotated[
        bool,
        typer.Option("--random", help="The rows are a uniform sample, so their labels count."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Read labels from a table, or from Label Studio's JSON, JSON_MIN or CSV export."""
    with open_workspace(context) as workspace:
        imported = workspace.import_labels(
            file, id=id, label=label, match=match or (), run=run, sheet=sheet, random=random
        )
    return say_json(imported.to_dict()) if as_json else tell("\n".join(imported.summary()))
