"""Finding the rows that are worth reading: wrongly judged, disputed, near a cut, or by text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ...db import labels, rows, scores
from ...db.records import Row, Vote
from ...db.store import Store
from ..stats.pool import MATCH, MISMATCH, UNDECIDED, UNLABELLED, Bools, Floats, Ints

Filter = Literal["all", "labelled", "wrongly_passed", "wrongly_failed", "disputed", "near_cut"]

NEAR = 50
"""How many rows on each side of a cut count as near it."""


@dataclass(frozen=True)
class Entry:
    row: Row
    label: int
    """MATCH, MISMATCH, UNLABELLED or UNDECIDED."""
    scores: dict[str, float]
    """In each model's own units. Models that have not scored the row are left out."""


class Browser:
    """Every row's scores and label as they were when it was made.

    Rows are named by their numbers. Only `entries`, `votes` and a search read the workspace
    again; the rest takes milliseconds at a million rows. Thresholds are in the model's units.
    """

    def __init__(self, store: Store, model_scores: Mapping[str, Floats]) -> None:
        self._store, self.scores = store, model_scores
        with store.reading():
            models, decisions = scores.models(store), labels.decisions(store)
            self.labels: NDArray[np.int8] = np.full(rows.count(store), UNLABELLED, np.int8)
        distances = {model.name for model in models if model.distance}
        self._signs = {name: -1 if name in distances else 1 for name in model_scores}
        self.labels[decisions.rows] = np.where(decisions.labels < 0, UNDECIDED, decisions.labels)
        self._disputed = decisions.rows[(decisions.matches > 0) & (decisions.mismatches > 0)]

    def find(
        self,
        which: Filter = "all",
        model: str | None = None,
        threshold: float | None = None,
        text: str = "",
    ) -> Ints:
        """The rows that fit a filter and hold `text`.

        Wrongly judged rows come worst first, and rows near the cut from the passing side down.
        Without a model and a threshold there are none of either.
        """
        if which == "all":
            found = np.arange(len(self.labels))
        elif which == "labelled":
            found = np.flatnonzero(self.labels >= 0)
        elif which == "disputed":
            found = self._disputed
        elif model is None or threshold is None:
            found = np.arange(0)
        else:
            found = self._by_cut(which, self._signs[model] * (self.scores[model] - threshold))
        return found[np.isin(found, rows.search(self._store, text))] if text else found

    def passes(self, model: str, threshold: float, number: int | slice = slice(None)) -> Bools:
        """Whether each row passes, or the one given. A row without a score does not."""
        values = np.asarray(self.scores[model][number])
        return values >= threshold if self._signs[model] > 0 else values <= threshold

    def changing_sides(
        self, model: str, before: float, after: float, limit: int
    ) -> tuple[int, Ints]:
        """How many rows two cuts judge differently, and the `limit` of them nearest to `after`."""
        moved = np.flatnonzero(self.passes(model, before) != self.passes(model, after))
        return len(moved), _lowest(moved, np.abs(self.scores[model][moved] - after), limit)

    def entries(self, numbers: Sequence[int] | Ints) -> list[Entry]:
        """The rows with their texts, in the order given."""
        return [self._entry(row) for row in rows.stream(self._store, list(map(int, numbers)))]

    def votes(self, number: int) -> list[Vote]:
        """What each person says about a row."""
        return labels.standing(self._store, number)

    def _entry(self, row: Row) -> Entry:
        values = {name: float(column[row.number]) for name, column in self.scores.items()}
        scored = {name: value for name, value in values.items() if np.isfinite(value)}
        return Entry(row, int(self.labels[row.number]), scored)

    def _by_cut(self, which: Filter, margin: Floats) -> Ints:
        """`margin` is how far each row lies on the passing side of the cut."""
        passed, failed = np.flatnonzero(margin >= 0), np.flatnonzero(margin < 0)
        if which == "near_cut":
            above = _lowest(passed, margin[passed], NEAR)
            return np.concatenate([above[::-1], _lowest(failed, -margin[failed], NEAR)])
        side, label = (passed, MISMATCH) if which == "wrongly_passed" else (failed, MATCH)
        wrong = side[self.labels[side] == label]
        return _lowest(wrong, -np.abs(margin[wrong]), len(wrong))


def _lowest(numbers: Ints, keys: Floats, limit: int) -> Ints:
    """The `limit` numbers with the lowest keys, lowest first. Ties keep their order."""
    if len(numbers) > limit:
        near = keys <= np.partition(keys, limit)[limit]
        numbers, keys = numbers[near], keys[near]
    return numbers[np.argsort(keys, kind="stable")[:limit]]
