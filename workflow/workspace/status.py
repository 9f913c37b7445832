"""Where a workspace stands, and the one thing to do next. Quick: it never calibrates."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from ...db import batches, labels, rows, scores
from ...db.store import Store
from ..labelling.label_studio.queue import second_opinions, unpushed
from ..scorers.registry import traits_of
from ..scoring.sample import needed_rows
from ..stats.objective import DEFAULT_OBJECTIVE, Objective
from ..stats.pool import Bools

Step = Literal[
    "import",
    "score",
    "sample",
    "push",
    "pull",
    "calibrate",
    "export",
    "rethink",
    "rates",
    "compare",
]


@dataclass(frozen=True)
class Status:
    """By default, that of an empty workspace."""

    rows: int = 0
    labels: int = 0
    """Rows that have a match or mismatch label of their own, whatever its origin."""
    matches: int = 0
    ties: int = 0
    waiting: int = 0
    """Drawn rows that nobody has answered on, and those in `second_opinions`."""
    batches: int = 0
    scored: dict[str, int] = field(default_factory=dict)
    """How many rows each model has scored."""
    objective: str = DEFAULT_OBJECTIVE
    next_step: Step = "import"
    """`rethink` means that more labels will not help, and that no model is `ready`."""
    second_opinions: int = 0
    """Rows for two people that have one answer. They do not hold up the next step."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def status(store: Store, objective: Objective, result: dict[str, Any] | None) -> Status:
    """`result` is the calibration of the workspace as it is now, if that has been made."""
    with store.reading():
        size, waiting = rows.count(store), len(batches.waiting(store))
        matches, mismatches, ties = labels.tally(store)
        has_score = {
            it.name: np.isfinite(scores.read(store, it.name)) for it in scores.models(store)
        }
        scored = {name: int(found.sum()) for name, found in has_score.items()}
        drawn = sum(batch.kind == "drawn" for batch in batches.read(store))
        second = len(second_opinions(store))
        step: Step
        if not size:
            step = "import"
        elif not any(scored.values()) or _has_unscored_file(store, has_score):
            step = "score"
        elif result and result["settled"]:
            step = _last_step(objective, result)
        elif waiting:
            step = "push" if unpushed(store) else "pull"
        else:
            step = "calibrate" if matches + mismatches and not result else "sample"
    return Status(
        rows=size,
        labels=matches + mismatches,
        matches=matches,
        ties=ties,
        waiting=waiting + second,
        batches=drawn,
        scored=scored,
        objective=objective.spec,
        next_step=step,
        second_opinions=second,
    )


def _last_step(objective: Objective, result: dict[str, Any]) -> Step:
    if objective.question != "threshold":
        return objective.question
    best = result["models"].get(result["recommended"], {})
    return "export" if best.get("verdict") == "ready" or best.get("pinned") else "rethink"


def _has_unscored_file(store: Store, has_score: dict[str, Bools]) -> bool:
    """Whether no model has scored some file's rows, or one that is quick and free has not.

    It goes by file, since single rows may have no score for good, as with no reference.
    """
    traits = {model.name: traits_of(model.identity) for model in scores.models(store)}
    expected = [np.logical_or.reduce(list(has_score.values()))]
    expected += [
        has_score[name]
        for name, it in traits.items()
        if it.computed and not (it.slow or it.paid or it.runs_code)
    ]
    spans = [slice(span.start, span.stop) for _, span in rows.files(store) if span]
    unscored = [span for span in spans if not all(found[span].any() for found in expected)]
    if not unscored:
        return False
    needed = needed_rows(store)
    return any(needed[span].any() for span in unscored)
