"""The labelled rows, for use elsewhere."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ...db import labels
from ..pool import Floats, Ints, Pool
from .snapshot import snapshot
from .spreadsheet import table_lines
from .weights import label_weights

if TYPE_CHECKING:
    from ..workspace import Workspace

_HEADER = ("id", "question", "reference", "response", "group", "label", "weight", "who")


def export_labels(workspace: "Workspace", format: str = "csv") -> Iterator[str]:
    """Lines of `csv` or `jsonl`: every row that has a match or mismatch label of its own."""
    return table_lines(format, _HEADER, _records(workspace))


def _records(workspace: "Workspace") -> Iterator[tuple[Any, ...]]:
    pool, decisions = snapshot(
        workspace, lambda: (workspace.pool(), labels.decisions(workspace.store))
    )
    decided = decisions.labels >= 0
    numbers, matches = decisions.rows[decided], decisions.labels[decided]
    weights = _own_weights(pool, np.searchsorted(pool.numbers, numbers))
    people = defaultdict(list)
    for vote in labels.standing(workspace.store):
        if vote.answer in ("match", "mismatch"):
            people[vote.row].append(vote.who)
    for row, match, weight in zip(workspace.rows(numbers.tolist()), matches, weights, strict=True):
        texts = row.id, row.question, row.references, row.response, row.group
        label = "match" if match else "mismatch"
        yield *texts, label, round(float(weight), 6), ", ".join(people[row.number])


def _own_weights(pool: Pool, own: Ints) -> Floats:
    """Rows that only share a label are not listed, so its owners take over their weight."""
    weights = label_weights(pool)
    shared = weights.copy()
    shared[own] = 0
    judgement = 2 * pool.texts + (pool.labels == 1)
    inherited = np.bincount(judgement, weights=shared)[judgement[own]]
    owners = np.bincount(judgement[own])[judgement[own]]
    return np.asarray(weights[own] + inherited / owners)
