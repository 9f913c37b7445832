"""The labelled rows, for use elsewhere."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...db import guidelines, labels, rows
from ...db.records import Vote
from ...db.store import Store
from ..stats.estimation.weights import label_weights
from ..stats.pool import Floats, Ints, Pool

_PAGE = 10_000
HEADER = (
    *("id", "question", "reference", "response", "group", "label", "weight"),
    *("who", "time", "comment", "guidelines"),
)


class LabelledRows(NamedTuple):
    """The rows that have a match or mismatch label of their own."""

    numbers: Ints
    labels: Ints
    weights: Floats


def labelled_rows(store: Store, pool: Pool) -> LabelledRows:
    decisions = labels.decisions(store)
    # A label newer than the pool is left out. The caller's snapshot then repeats.
    decided = (decisions.labels >= 0) & np.isin(decisions.rows, pool.numbers)
    numbers = decisions.rows[decided]
    weights = _own_weights(pool, np.searchsorted(pool.numbers, numbers))
    return LabelledRows(numbers, decisions.labels[decided], weights)


def records(store: Store, labelled: LabelledRows) -> Iterator[tuple[Any, ...]]:
    """The values of `HEADER` for each row, read a page at a time.

    The time and the guidelines are those of the row's latest answer.
    """
    wording = {v.id: f"{v.question}\n\n{v.guidelines}" for v in guidelines.versions(store)}
    for start in range(0, len(labelled.numbers), _PAGE):
        page, *own = (each[start : start + _PAGE].tolist() for each in labelled)
        votes: defaultdict[int, list[Vote]] = defaultdict(list)
        given_under = {}
        for vote, version in labels.between(store, page[0], page[-1]):
            if vote.answer in ("match", "mismatch"):
                votes[vote.row].append(vote)
                given_under[vote.row] = wording.get(version or 0, "")
        for row, match, weight in zip(rows.stream(store, page), *own, strict=True):
            said = votes[row.number]
            yield (
                *(row.id, row.question, row.references, row.response, row.group),
                "match" if match else "mismatch",
                round(weight, 6),
                ", ".join(vote.who for vote in said),
                said[-1].at if said else "",
                "\n".join(dict.fromkeys(vote.comment for vote in said if vote.comment)),
                given_under.get(row.number, ""),
            )


def _own_weights(pool: Pool, own: Ints) -> Floats:
    """Rows that only share a label are not listed, so its owners take over their weight."""
    weights = label_weights(pool)
    shared = weights.copy()
    shared[own] = 0
    judgement = 2 * pool.text_ids + (pool.labels == 1)
    inherited = np.bincount(judgement, weights=shared)[judgement[own]]
    owners = np.bincount(judgement[own])[judgement[own]]
    return np.asarray(weights[own] + inherited / owners)
