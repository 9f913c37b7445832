"""Plain records that pass in and out of the store. Importing them loads no database code."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Answer = Literal["match", "mismatch", "unsure", "skipped", "withdrawn"]
BatchKind = Literal["drawn", "random"]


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


class Guidelines(NamedTuple):
    """One version of what labellers are asked."""

    id: int
    """The version's number, from 1."""
    question: str
    guidelines: str
    created_at: str
    """ISO 8601, in UTC. Blank for the first version."""
    keeps_labels: bool
    """Whether the labels given before this version still count."""


@dataclass(frozen=True)
class StoredBatch:
    id: int
    kind: BatchKind
    created_at: str
    horizon: int
    """How many rows the workspace held."""
    plan: dict[str, Any]
    rows: tuple[int, ...]
    probabilities: tuple[float, ...]
    asked: tuple[int, ...]
    """Those of `rows` that go to a person. The texts of the others had been asked about."""
