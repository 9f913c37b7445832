"""The command that replays a labelled file."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, cast

import typer

from ...workflow.stats.objective import DEFAULT_OBJECTIVE
from ...workflow.stats.objective import Positive as PositiveClass
from ..text import count
from . import columns
from .common import Json, remark, say, say_json, say_table, show_progress
from .planning import OBJECTIVES, Positive

if TYPE_CHECKING:
    from ...workflow.stats.simulation.replay import Simulation


def simulate(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file with every row labelled.")],
    label: Annotated[str, typer.Option(metavar="COLUMN", help="The labels to replay.")],
    id: columns.Id = None,
    question: columns.Question = None,
    reference: columns.Reference = None,
    response: columns.Response = None,
    group: columns.Group = None,
    scores: columns.Scores = None,
    distances: columns.Distances = None,
    objective: Annotated[str, typer.Option(metavar="SPEC", help=OBJECTIVES)] = DEFAULT_OBJECTIVE,
    positive: Positive = None,
    model: Annotated[str | None, typer.Option(help="Spend the labels on this model alone.")] = None,
    budget: Annotated[int, typer.Option(min=1, help="Labels to spend in each replay.")] = 200,
    batches: Annotated[int, typer.Option(min=1, help="Batches to spend them in.")] = 4,
    seeds: Annotated[int, typer.Option(min=1, help="Replays to average.")] = 20,
    as_json: Json = False,
) -> None:
    """Replay a labelled file, and show regret against labels spent.

    It needs no workspace. Without --score or --distance, the free default models score the file.
    """
    from ...workflow.workspace import Workspace

    with (
        TemporaryDirectory() as scratch,
        Workspace(Path(scratch, "replay.db")) as workspace,
        show_progress() as progress,
    ):
        workspace.set_objective(objective, positive=cast(PositiveClass, positive or "match"))
        imported = workspace.import_file(
            data,
            id=id,
            question=question,
            reference=reference,
            response=response,
            group=group,
            label=label,
            progress=progress,
            scores=columns.named(scores),
            distances=columns.named(distances),
        )
        if not workspace.models():
            workspace.score(progress=progress)
        workspace.adjust_objective(model=model)
        result = workspace.simulate(budget=budget, batches=batches, seeds=seeds, progress=progress)
    remark("\n".join(imported.summary()))
    return say_json(result.to_dict()) if as_json else _say_simulation(result)


def _say_simulation(result: "Simulation") -> None:
    say(
        f"Points of {result.objective} lost against the best cut on all {result.rows:,} rows, "
        f"averaged over {count(result.seeds, 'replay')} and {', '.join(result.models)}"
    )
    say_table(
        ("labels", "Cutline", "uniform sample", "ready"),
        (
            (f"{p.labels:,}", f"{p.regret:.2f}", f"{p.uniform_regret:.2f}", f"{p.ready:.0%}")
            for p in result.points
        ),
    )
