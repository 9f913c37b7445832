"""Which column plays which part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

_USUAL = {
    "id": ["id", "qid"],
    "question": ["question", "query", "input"],
    "reference": ["reference", "references", "reference_answer", "ground_truth", "expected"],
    "response": ["response", "answer", "output", "prediction"],
    "group": ["group", "system", "model"],
}


@dataclass(frozen=True)
class Columns:
    """Column names or dotted paths. None asks for a usual name, and "" for no column."""

    id: str | None = None
    question: str | None = None
    reference: str | None = None
    response: str | None = None
    group: str | None = None
    label: str | None = None
    scores: Mapping[str, str] = field(default_factory=dict)
    """Model name to column."""
    distances: Mapping[str, str] = field(default_factory=dict)


def recognise(given: Columns, names: Sequence[str]) -> Columns:
    found = {
        role: next((name for name in usual if name in names), None)
        for role, usual in _USUAL.items()
        if getattr(given, role) is None
    }
    return replace(given, **found)
