"""Where a workspace stands, and the one thing to do next. Quick: it never calibrates."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from ...db import batches, labels, rows, scores
from ...db.store import Store
from ..labelling.label_studio.queue import unpushed
from ..stats.objective import DEFAULT_OBJECTIVE, Objective

Step = Literal["import", "score", "sample", "push", "pull", "calibrate", "export", "rethink"]

_ADVICE: dict[Step, str] = {
    "import": "Bring in a file of responses: cutline import FILE",
    "score": "Score the responses: cutline score",
    "sample": "Draw a batch to label: cutline sample",
    "push": "Send the batch to Label Studio: cutline push",
    "pull": "Label the batch in Label Studio, then fetch the labels: cutline pull",
    "calibrate": "See what the labels show: cutline calibrate",
    "export": "Stop labelling and export the thresholds: cutline export -o thresholds.json",
    "rethink": "Labelling these rows further will not help. Try another model, objective or file.",
}


@dataclass(frozen=True)
class Status:
    """By default, that of an empty workspace."""

    rows: int = 0
    labels: int = 0
    """Rows that have a match or mismatch label of their own, whatever its origin."""
    matches: int = 0
    ties: int = 0
    waiting: int = 0
    """Drawn rows that nobody has answered on."""
    batches: int = 0
    scored: dict[str, int] = field(default_factory=dict)
    """How many rows each model has scored."""
    objective: str = DEFAULT_OBJECTIVE
    next_step: Step = "import"

    @property
    def advice(self) -> str:
        return _ADVICE[self.next_step]

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "advice": self.advice}


def status(store: Store, objective: Objective, result: dict[str, Any] | None) -> Status:
    """`result` is the calibration of the workspace as it is now, if that has been made."""
    with store.reading():
        size, waiting = rows.count(store), len(batches.waiting(store))
        matches, mismatches, ties = labels.tally(store)
        scored = {
            model.name: int(np.isfinite(scores.read(store, model.name)).sum())
            for model in scores.models(store)
        }
        drawn = sum(batch.kind == "drawn" for batch in batches.read(store))
        step: Step
        if not size:
            step = "import"
        elif not any(scored.values()):
            step = "score"
        elif result and result["settled"]:
            verdicts = {model["verdict"] for model in result["models"].values()}
            step = "export" if "ready" in verdicts else "rethink"
        elif waiting:
            step = "push" if unpushed(store) else "pull"
        else:
            step = "calibrate" if matches + mismatches and not result else "sample"
    return Status(
        size, matches + mismatches, matches, ties, waiting, drawn, scored, objective.spec, step
    )
