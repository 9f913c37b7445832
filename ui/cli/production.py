"""Commands that take thresholds out of the workspace and put them to use."""

import json
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...errors import InputError
from ...workflow.common.files import replace_file
from ..text import printable
from .columns import Distances, Group, Id, Reference, Response, Scores, named
from .common import Json, open_workspace, remark, say, say_json, show_progress

if TYPE_CHECKING:
    from ...workflow.importing.columns import Columns

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Models = Annotated[
    list[str] | None, typer.Option("--model", metavar="NAME", help="Only this model. Repeatable.")
]
ByGroup = Annotated[bool, typer.Option("--by-group", help="Fit a cut for each group.")]
TableFormat = Annotated[
    Literal["csv", "json", "jsonl"] | None, typer.Option(help="[default: as -o ends, or csv]")
]
Data = Annotated[Path, typer.Argument(help="Any file that `import` reads, or - for a pipe.")]
ThresholdsFile = Annotated[Path, typer.Option(metavar="FILE", help="What `export` wrote.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Accept the cost of a large file.")]


def export(
    context: typer.Context,
    format: Annotated[
        str | None,
        typer.Option(
            help="json, yaml, csv, env, sql, promptfoo, llamaindex, ragas, langchain or autoevals. "
            "[default: as -o ends, or json]"
        ),
    ] = None,
    output: Output = None,
    model: Models = None,
    by_group: ByGroup = False,
    as_json: Json = False,
) -> None:
    """Write the thresholds as data, or as another tool's configuration."""
    with open_workspace(context) as workspace:
        from ...workflow.export.exporting import format_of

        format = format or format_of(output)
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
    format: TableFormat = None,
    output: Output = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON list.")] = False,
) -> None:
    """Write the labelled rows with their texts and weights."""
    with open_workspace(context) as workspace:
        lines = workspace.export_labels("json" if as_json else format or _table_format(output))
        _write_out(lines, output)


def apply(
    data: Data,
    thresholds: ThresholdsFile,
    output: Output = None,
    format: TableFormat = None,
    review: Annotated[
        bool, typer.Option("--review", help="Mark the rows in the review band as review.")
    ] = False,
    model: Models = None,
    score: Scores = None,
    distance: Distances = None,
    id: Id = None,
    reference: Reference = None,
    response: Response = None,
    group: Group = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Score a new file, write each row's decision, and give the pass rate and any drift."""
    from ...workflow.monitoring.applying import apply_thresholds

    if output:
        _check_output(output, data, thresholds)
    columns = _columns(id, reference, response, group, score, distance)
    with show_progress() as progress:
        applied = apply_thresholds(data, thresholds, columns, model or (), yes, progress, review)
    if output or not as_json:
        _write_out(applied.lines(format or _table_format(output)), output)
    if not as_json:
        (say if output else remark)("\n".join(applied.findings.summary()))
    elif output:
        say_json(applied.findings.to_dict())
    else:  # The decisions go inside the summary, without a million of them being held at once.
        opening = json.dumps(applied.findings.to_dict(), indent=2).removesuffix("\n}")
        _write_out(chain([opening, ',\n  "decisions": '], applied.lines("json"), ["}\n"]))


def check(
    data: Data,
    thresholds: ThresholdsFile,
    model: Models = None,
    score: Scores = None,
    distance: Distances = None,
    id: Id = None,
    reference: Reference = None,
    response: Response = None,
    group: Group = None,
    max_rows: Annotated[
        int, typer.Option(min=1, help="Embed a uniform sample of at most this many rows.")
    ] = 5000,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Exit with 1 if the scores have drifted, or the model behind a name has changed."""
    from ...workflow.monitoring.applying import check_thresholds

    columns = _columns(id, reference, response, group, score, distance)
    with show_progress() as progress:
        findings = check_thresholds(data, thresholds, columns, model or (), yes, progress, max_rows)
    if as_json:
        say_json(findings.to_dict())
    else:
        say("\n".join(findings.summary()))
    if not findings.ok:
        raise typer.Exit(1)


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


def _columns(
    id: Id,
    reference: Reference,
    response: Response,
    group: Group,
    score: Scores,
    distance: Distances,
) -> "Columns":
    from ...workflow.importing.columns import Columns

    ready = {"scores": named(score), "distances": named(distance)}
    return Columns(id, None, reference, response, group, None, **ready)


def _check_output(output: Path, *inputs: Path) -> None:
    """Refuse now what would otherwise come to light after the scoring has been paid for."""
    target = output.expanduser().resolve()
    if target in (each.expanduser().resolve() for each in inputs):
        raise InputError(f"The decisions would replace {output}. Choose another file with -o.")
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Cannot write {output}: name a file in a folder that exists.")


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
