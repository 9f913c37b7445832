"""An assertion for test suites."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

from ...errors import InputError
from .arguments import Ready, is_many
from .threshold import Threshold
from .thresholds import Thresholds, load_thresholds

_SHOWN_CHARACTERS = 2000


def assert_passes(
    thresholds: str | os.PathLike[str] | Thresholds | Threshold = "thresholds.json",
    *,
    question: str | None = None,
    reference: str | Iterable[str],
    response: str,
    model: str | None = None,
    group: object = None,
    scores: Ready | None = None,
) -> None:
    """Fail a test, with the texts, score, threshold and reason, unless the response passes.

    `thresholds` is a thresholds file, which is loaded once for all calls, or what
    `load_thresholds` returned, or one model of that. The recommended model decides, or `model`.
    """
    __tracebackhide__ = True  # pytest then points at the test's own line.
    if is_many(response):
        raise InputError("`assert_passes` takes one response. Call it for each.")
    grader = _grader(thresholds, model)
    references: list[Any] = list(reference) if is_many(reference) else [reference]
    grade = grader.grade(
        question=question, reference=references, response=response, group=group, scores=scores
    )
    if grade.passed:
        return
    lines = [
        *([("question", question)] if isinstance(question, str) and question else []),
        *(("reference", text) for text in references),
        ("response", response),
        ("score", repr(grade.score)),
        ("threshold", f"{grader.operator} {grade.threshold!r}"),
        ("reason", grade.reason),
    ]
    if grader.weak or grader.provisional:
        standing = "weak" if grader.weak else "provisional"
        lines.append(("caution", f"This grader is {standing}, so the response may be right."))
    table = "\n".join(f"{name + ':':11}{_shown(text)}" for name, text in lines)
    raise AssertionError(f"The response does not pass {grader.name}.\n{table}")


def _grader(given: object, model: str | None) -> Threshold:
    if isinstance(given, Threshold):
        return given if model is None else given.expect(model)
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser().resolve()
        given = _loaded(path, path.stat().st_mtime_ns if path.exists() else 0)
    if not isinstance(given, Thresholds):
        raise InputError(f"Give a thresholds file's path or a loaded grader, not {given!r}.")
    return given.recommended if model is None else given[model]


@cache
def _loaded(path: Path, modified: int) -> Thresholds:
    return load_thresholds(path)


def _shown(text: str) -> str:
    """Long texts keep both ends, and control characters are spelt out."""
    if (half := _SHOWN_CHARACTERS // 2) * 2 < len(text):
        text = f"{text[:half]} [... {len(text) - 2 * half:,} characters ...] {text[-half:]}"
    text = "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)
    return indent(text, " " * 11).lstrip(" ")
