"""A run of a file's rows, kept by column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...db.records import Answer, Row

_LISTS = ("places", "ids", "questions", "references", "responses", "groups", "labels")


@dataclass(frozen=True)
class Chunk:
    places: Sequence[int]
    """Each row's line, row or record number in its file, from 1."""
    ids: list[str]
    questions: list[str]
    references: list[tuple[str, ...]]
    responses: list[str]
    groups: list[str | None]
    labels: list[Answer | None]
    scores: dict[str, NDArray[np.float64]]
    """By model, distances included. NaN means none."""

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def rows(self) -> list[Row]:
        """Their numbers are their places."""
        return list(map(Row, *(getattr(self, name) for name in _LISTS[:-1])))

    def take(self, positions: Sequence[int]) -> Self:
        if len(positions) == len(self):
            return self
        lists = {name: list(map(getattr(self, name).__getitem__, positions)) for name in _LISTS}
        scores = {model: found[list(positions)] for model, found in self.scores.items()}
        return replace(self, **lists, scores=scores)
