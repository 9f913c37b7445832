"""The labelled rows, for use elsewhere."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ...db import labels
from ..common.tables import table_lines
from ..stats.estimation.weights import label_weights
from ..stats.pool import Floats, Ints, Pool
from ..workspace.snapshot import snapshot

if TYPE_CHECKING:
    from ..workspace import Workspace

_PAGE = 10_000
_HEADER = ("id", "question", "reference", "response", "group", "label", "weight", "who")


def export_labels(workspace: "Workspace", format: str = "csv") -> Iterator[str]:
    """Lines of `csv` or `jsonl`: every row that has a match or mismatch label of its own."""
    return table_lines(format, _HEADER, _records(workspace))


def _records(workspace: "Workspace") -> Iterator[tuple[Any, ...]]:
    numbers, matches, weights = snapshot(workspace, lambda: _labelled(workspace))
    for start in range(0, len(numbers), _PAGE):
        page, *own = (each[start : start + _PAGE].tolist() for each in (numbers, matches, weights))
        people = defaultdict(list)
        for vote in labels.between(workspace.store, page[0], page[-1]):
            if vote.answer in ("match", "mismatch"):
                people[vote.row].append(vote.who)
        for row, match, weight in zip(workspace.rows(page), *own, strict=True):
            texts = row.id, row.question, row.references, row.response, row.group
            label = "match" if match else "mismatch"
            yield *texts, label, round(weight, 6), ", ".join(people[row.number])


def _labelled(workspace: "Workspace") -> tuple[Ints, Ints, Floats]:
    """The numbers, labels and weights of the rows that have a label of their own."""
    pool, decisions = workspace.pool(), labels.decisions(workspace.store)
    # A label that came between the two reads is not in the pool, and makes the snapshot repeat.
    decided = (decisions.labels >= 0) & np.isin(decisions.rows, pool.numbers)
    numbers = decisions.rows[decided]
    weights = _own_weights(pool, np.searchsorted(pool.numbers, numbers))
    return numbers, decisions.labels[decided], weights


def _own_weights(pool: Pool, own: Ints) -> Floats:
    """Rows that only share a label are not listed, so its owners take over their weight."""
    weights = label_weights(pool)
    shared = weights.copy()
    shared[own] = 0
    judgement = 2 * pool.text_ids + (pool.labels == 1)
    inherited = np.bincount(judgement, weights=shared)[judgement[own]]
    owners = np.bincount(judgement[own])[judgement[own]]
    return np.asarray(weights[own] + inherited / owners)
