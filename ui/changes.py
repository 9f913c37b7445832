"""The comparison of two systems as the app and the report show it: which two, and which rows."""

from collections.abc import Sequence
from typing import NamedTuple

from ..db.records import Row
from ..workflow.stats.rates.result import Flip, SystemComparison
from ..workflow.workspace import Workspace


class Change(NamedTuple):
    """A question that got better or worse from A to B, with both answers."""

    better: bool
    flip: Flip
    a: Row
    b: Row


def evident_pair(workspace: Workspace, groups: Sequence[str]) -> tuple[str, str] | None:
    """The two systems that the objective names, or the newest two runs, or the only two groups."""
    for names in workspace.objective.compared or (), workspace.runs()[-2:], groups:
        if len(names) == 2:
            return names[0], names[1]
    return None


def changes(workspace: Workspace, comparison: SystemComparison, limit: int) -> list[Change]:
    """Up to `limit` that got worse, and then as many that got better, the surest first."""
    flips = [(False, flip) for flip in comparison.regressed[:limit]]
    flips += [(True, flip) for flip in comparison.improved[:limit]]
    numbers = [number for _, flip in flips for number in (flip.a, flip.b)]
    rows = {row.number: row for row in workspace.rows(numbers)}
    return [Change(better, flip, rows[flip.a], rows[flip.b]) for better, flip in flips]
