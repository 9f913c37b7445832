"""Commands that take thresholds out of the workspace and put them to use."""

import json
import sys
from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ...errors import InputError
from ...workflow.common.outputs import Kind, check_output, write_output
from ..terms import for_command_line
from ..text import printable
from .columns import Distances, Group, Id, Question, Reference, Response, Scores, Sheet, named
from .common import Json, open_workspace, remark, say, say_json, show_progress, tell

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
TrustCode = Annotated[
    bool, typer.Option("--trust-code", help="Run the python: scorer that the thresholds name.")
]


def _file(help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="FILE", help=help)


def export(
    context: typer.Context,
    format: Annotated[
        str | None,
        typer.Option(
            help="json, yaml, csv, env, sql, promptfoo, deepeval, inspect, ragas, llamaindex, "
            "langchain or autoevals. [default: as -o ends, or json]"
        ),
    ] = None,
    output: Output = None,
    model: Models = None,
    by_group: ByGroup = False,
    trust_code: Annotated[
        bool,
        typer.Option(
            "--trust-code", help="Let a tool's export run the python: scorer that it names."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the thresholds as data, or as another tool's configuration."""
    with open_workspace(context) as workspace:
        exported = workspace.export(
            output, format=format, model=model, by_group=by_group, trust_code=trust_code
        )
    if as_json and (output or exported.format != "json"):
        say_json(exported.to_dict())
        return
    if not output:
        _write_out([exported.text])
    (tell if output else remark)("\n".join(exported.summary()))


def export_labels(
    context: typer.Context,
    format: TableFormat = None,
    output: Output = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON list.")] = False,
) -> None:
    """Write the labelled rows with their texts and weights."""
    with open_workspace(context) as workspace:
        lines = workspace.export_labels("json" if as_json else format or _table_format(output))
        if output:
            write_output(output, "labels", lines)
        else:
            _write_out(lines)


def apply(
    data: Data,
    thresholds: ThresholdsFile,
    output: Output = None,
    format: TableFormat = None,
    review: Annotated[
        bool, typer.Option("--review", help="Mark the rows in the review band as review.")
    ] = False,
    model: Models = None,
    all_models: Annotated[
        bool, typer.Option("--all-models", help="Also compute the models that decide nothing.")
    ] = False,
    score: Scores = None,
    distance: Distances = None,
    id: Id = None,
    question: Question = None,
    reference: Reference = None,
    response: Response = None,
    group: Group = None,
    sheet: Sheet = None,
    trust_code: TrustCode = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Score a new file, write each row's decision, and give the pass rate and any drift."""
    from ...workflow.monitoring.applying import apply_thresholds
    from ...workflow.runtime.thresholds import load_thresholds

    _check_outputs([output], "decisions", data, thresholds)
    with show_progress() as progress:
        applied = apply_thresholds(
            data,
            load_thresholds(thresholds, trust_code=trust_code),
            _columns(id, question, reference, response, group, sheet, score, distance),
            models=model or (),
            all_models=all_models,
            review=review,
            yes=yes,
            progress=progress,
        )
    lines = applied.lines(format or _table_format(output))
    if output:
        write_output(output, "decisions", lines)
    elif not as_json:
        _write_out(lines)
    if not as_json:
        (tell if output else remark)("\n".join(applied.findings.summary()))
        return
    summary = applied.findings.to_dict()
    summary |= {key: list(map(for_command_line, summary[key])) for key in ("notes", "advice")}
    if output:
        say_json(summary)
    else:  # The decisions go inside the summary, without a million of them being held at once.
        opening = json.dumps(summary, indent=2).removesuffix("\n}")
        _write_out(chain([opening, ',\n  "decisions": '], applied.lines("json"), ["}\n"]))


def check(
    data: Data,
    thresholds: ThresholdsFile,
    baseline: Annotated[
        Path | None, _file("An earlier run's answers. Fail if the new ones are worse.")
    ] = None,
    min_pass_rate: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Fail if fewer rows pass, such as 0.8.")
    ] = None,
    margin: Annotated[
        float, typer.Option(metavar="SHARE", help="The smallest drop from --baseline that fails.")
    ] = 0.01,
    output: Annotated[
        Path | None,
        _file("Also write the result: JSON, or as .xml or .md calls for.", "--output", "-o"),
    ] = None,
    junit: Annotated[Path | None, _file("Also write the result as JUnit XML.")] = None,
    markdown: Annotated[Path | None, _file("Also write a summary in Markdown.")] = None,
    model: Models = None,
    score: Scores = None,
    distance: Distances = None,
    id: Id = None,
    question: Question = None,
    reference: Reference = None,
    response: Response = None,
    group: Group = None,
    sheet: Sheet = None,
    max_rows: Annotated[
        int, typer.Option(min=1, help="Look for drift in a sample of at most this many rows.")
    ] = 5000,
    trust_code: TrustCode = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Gate a new run in CI. Exit with 1 if it is worse than --baseline or under --min-pass-rate.

    With neither, exit with 1 if the thresholds no longer fit the file's scores.
    """
    from ...workflow.monitoring import check_formats
    from ...workflow.monitoring.checking import check_thresholds
    from ...workflow.monitoring.gate import run_gate
    from ...workflow.runtime.thresholds import load_thresholds

    _check_outputs([output, junit, markdown], "check", data, thresholds, baseline)
    columns = _columns(id, question, reference, response, group, sheet, score, distance)
    run = partial(check_thresholds, max_rows=max_rows)
    if baseline is not None or min_pass_rate is not None:
        run = partial(run_gate, baseline=baseline, min_pass_rate=min_pass_rate, margin=margin)
    loaded = load_thresholds(thresholds, trust_code=trust_code)
    with show_progress() as progress:
        result = run(data, loaded, columns, models=model or (), yes=yes, progress=progress)
    result = result.reworded(for_command_line)
    if output:
        suffix = output.suffix.lower()
        write_output(
            output, "check", check_formats.BY_SUFFIX.get(suffix, check_formats.as_json)(result)
        )
    for path, write in ((junit, check_formats.as_junit), (markdown, check_formats.as_markdown)):
        if path:
            write_output(path, "check", write(result))
    if as_json:
        say_json(result.to_dict())
    else:
        say(check_formats.as_text(result))
    if not result.ok:
        raise typer.Exit(1)


def _columns(
    id: Id,
    question: Question,
    reference: Reference,
    response: Response,
    group: Group,
    sheet: Sheet,
    score: Scores,
    distance: Distances,
) -> "Columns":
    from ...workflow.importing.columns import Columns

    roles = id, question, reference, response, group
    return Columns(*roles, sheet=sheet, scores=named(score), distances=named(distance))


def _check_outputs(outputs: Iterable[Path | None], kind: Kind, *inputs: Path | None) -> None:
    """Refuse now what would otherwise come to light after the scoring has been paid for."""
    taken = {path.expanduser().resolve() for path in inputs if path}
    for output in filter(None, outputs):
        if (target := output.expanduser().resolve()) in taken:
            raise InputError(f"Writing there would replace {output}, which this command uses.")
        check_output(output, kind)
        taken.add(target)


def _table_format(output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    return {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}.get(suffix, "csv")


def _write_out(pieces: Iterable[str]) -> None:
    """Exact text for a pipe, and nothing that could steer a terminal."""
    sys.stdout.writelines(map(printable, pieces) if sys.stdout.isatty() else pieces)
    sys.stdout.flush()
