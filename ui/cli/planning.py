"""Commands that steer the work: the objective, the next batch and where things stand."""

import shlex
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...workflow.stats.objective import FORMS, Objective
from ..text import count
from .common import Json, open_workspace, remark, say, say_json, say_table, workspace_path

if TYPE_CHECKING:
    from ...workflow.workspace.status import Status, Step

OBJECTIVES = f"{FORMS}."
Positive = Annotated[
    str | None,
    typer.Option(metavar="match|mismatch", help="The class that precision and recall refer to."),
]
_ADVICE: dict["Step", str] = {
    "import": "Bring in a file of responses: cutline import FILE",
    "score": "Score the responses that have no score: cutline score",
    "sample": "Draw a batch to label: cutline sample",
    "push": "Send the batch to Label Studio: cutline push",
    "pull": "Label the batch in Label Studio, then fetch the labels: cutline pull",
    "calibrate": "See what the labels show: cutline calibrate",
    "export": "Stop labelling and export the thresholds: cutline export -o thresholds.json",
    "rethink": "More labels will not make these models ready. See what to try: cutline calibrate",
    "rates": "Stop labelling and read the rates: cutline rates",
    "compare": "Stop labelling and read the verdict: cutline compare",
}


def advice(status: "Status") -> str:
    """The next step, with its command."""
    compared = Objective.parse(status.objective).compared
    names = f" {shlex.join(compared)}" if compared and status.next_step == "compare" else ""
    return _ADVICE[status.next_step] + names


def objective(
    context: typer.Context,
    spec: Annotated[str | None, typer.Argument(help=OBJECTIVES)] = None,
    positive: Positive = None,
    confidence: Annotated[
        float | None, typer.Option(help="For intervals and guarantees. [default: 0.9]")
    ] = None,
    prevalence: Annotated[
        float | None, typer.Option(help="The positive class's share in production.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Spend the labels on this model alone.")] = None,
    as_json: Json = False,
) -> None:
    """Show or set what the thresholds should achieve.

    A SPEC replaces the whole objective. Options without one adjust the current objective.
    """
    options = dict(positive=positive, confidence=confidence, prevalence=prevalence, model=model)  # noqa: C408
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    with open_workspace(context, create=True) as workspace:
        if spec:
            workspace.set_objective(spec, **given)
        elif given:
            workspace.adjust_objective(**given)
        current = workspace.objective.to_dict()
    spec = current.pop("spec")
    if as_json:
        return say_json({"objective": spec, **current})
    details = ", ".join(f"{name} {value}" for name, value in current.items() if value is not None)
    return say(f"Objective: {spec} ({details})")


def sample(
    context: typer.Context,
    size: Annotated[int, typer.Option("-n", "--size", min=1, help="How many rows.")] = 25,
    seed: Annotated[int, typer.Option(min=0, help="The same seed repeats the same draw.")] = 0,
    as_json: Json = False,
) -> None:
    """Draw the next batch of rows to label."""
    with open_workspace(context) as workspace:
        batch = workspace.sample(size, seed=seed)
        next_step = advice(workspace.status())
    if as_json:
        rows = [{k: v for k, v in row._asdict().items() if k != "number"} for row in batch]
        say_json({"size": len(batch), "rows": rows})
    elif batch:
        say(f"Drew {count(len(batch), 'row')}: {', '.join(row.id for row in batch)}")
    else:
        say("No row is left to ask about.")
    remark(f"Next: {next_step}")


def status(context: typer.Context, as_json: Json = False) -> None:
    """Show where things stand, and the next step."""
    from ...workflow.workspace.status import Status

    path, found = workspace_path(context), Status()
    if path.exists():
        with open_workspace(context) as workspace:
            found = workspace.status()
    if as_json:
        return say_json({"workspace": str(path), **found.to_dict(), "advice": advice(found)})
    say(f"Workspace  {path}{'' if path.exists() else ' (not made yet)'}")
    say(f"Rows       {found.rows:,}")
    say(f"Labels     {found.labels:,}, of which {found.matches:,} match")
    second = f" ({found.second_opinions:,} for a second opinion)" if found.second_opinions else ""
    say(f"Batches    {found.batches}, with {count(found.waiting, 'row')} waiting{second}")
    if found.ties:
        say(f"Ties       {found.ties:,}, to settle in the app")
    say(f"Objective  {found.objective}\n")
    if found.scored:
        lines = ((name, f"{n:,}", f"{found.rows - n:,}") for name, n in found.scored.items())
        say_table(("model", "scored", "unscored"), lines)
        say()
    return say(f"Next: {advice(found)}")


def forget(context: typer.Context, model: str) -> None:
    """Drop a model's scores from the workspace. Labels stay."""
    with open_workspace(context) as workspace:
        workspace.forget(model)
    say(f"Forgot {model}.")
