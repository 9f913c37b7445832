"""Plain records that pass in and out of the store. Importing them loads no database code."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Answer = Literal["match", "mismatch", "unsure", "skipped", "withdrawn"]


class Row(NamedTuple):
    number: int
    """The row's place in import order, from 0. Rows are never deleted, so it is permanent."""
    id: str
    question: str
    references: tuple[str, ...]
    response: str
    group: str | None = None

    @property
    def key(self) -> str:
        """Equal for rows that would put the same question to a labeller."""
        texts = json.dumps([self.question, self.references, self.response])
        return hashlib.blake2b(texts.encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Model:
    name: str
    identity: dict[str, Any] = field(default_factory=dict)
    """All that decides its scores. Ready scores from a file have only {"kind": "imported"}."""
    distance: bool = False


class Vote(NamedTuple):
    """One person's answer on one row. Their next answer on that row replaces it."""

    row: int
    answer: Answer
    who: str
    source: str
    """Where it came from: `api`, `app`, `file:NAME` or `studio:PROJECT`."""
    at: str = ""
    """ISO 8601, in UTC. Blank means the moment it is stored."""
    seconds: float | None = None
    comment: str = ""
    final: bool = False
    """A ruling on a dispute, which outranks the majority."""


@dataclass(frozen=True)
class StoredBatch:
    id: int
    kind: Literal["drawn", "random"]
    created_at: str
    horizon: int
    """How many rows the workspace held."""
    plan: dict[str, Any]
    rows: tuple[int, ...]
    probabilities: tuple[float, ...]
    asked: tuple[int, ...]
    """Those of `rows` that go to a person. The texts of the others had been asked about."""
