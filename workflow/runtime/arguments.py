"""Checking what a program passes to a grader: numbers, and the texts of one row or of a batch."""

import math
from collections.abc import Iterable, Iterator, Mapping
from reprlib import repr as brief
from typing import Any, TypeGuard

from ...errors import InputError

Texts = str | Iterable[str]
References = str | Iterable[str | Iterable[str]]
Ready = Mapping[str, Any]
"""Imported models' scores by name: a number, or one for each response of a batch."""

_Row = tuple[str, tuple[str, ...], str, dict[str, float]]


def rows_of(reference: Any, response: Any, question: Any, ready: Any) -> Iterator[_Row]:
    """Each row's question, references, response and ready scores."""
    if not isinstance(ready, Mapping | None):
        raise InputError(f"`scores=` takes a dict by model name, not {brief(ready)}.")
    batch = is_many(response)
    responses = list(response) if batch else [response]

    def each(value: Any, what: str) -> list[Any]:
        values = list(value) if batch and is_many(value) else [value] * len(responses)
        if len(values) != len(responses):
            raise InputError(
                f"There are {len(responses)} responses and {len(values)} {what}. "
                "Give one for each response."
            )
        return values

    questions, references = each(question, "questions"), each(reference, "references")
    scores = {name: each(given, f"scores of {name}") for name, given in (ready or {}).items()}
    for row, answer in enumerate(responses):
        several = references[row] if is_many(references[row]) else [references[row]]
        yield (
            "" if _missing(questions[row]) else _text(questions[row], "question"),
            tuple(_text(text, "reference") for text in several),
            _text(answer, "response"),
            {name: _ready(own[row]) for name, own in scores.items() if not _missing(own[row])},
        )


def is_many(value: object) -> TypeGuard[Iterable[Any]]:
    """Whether this is a list, an array, a column or the like."""
    single = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not single


def finite(value: Any) -> float:
    try:
        if math.isfinite(value) and not _is_boolean(value):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise InputError(f"A score or a cut must be a finite number, not {brief(value)}.")


def _ready(value: Any) -> float:
    """A judge's verdict may come as True or False."""
    return float(value) if _is_boolean(value) else finite(value)


def _is_boolean(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy's is no subclass of Python's.


def _missing(value: Any) -> bool:
    """None, or the NaN that a data frame has in its place."""
    return value is None or (hasattr(value, "is_integer") and math.isnan(value))


def _text(value: object, role: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"A {role} must be text, not {brief(value)}.")
    return str(value)
