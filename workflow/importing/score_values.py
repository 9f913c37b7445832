"""Reading a column of scores, however its numbers are written."""

import math
import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .records import ABSENT, PlacedError
from .values import ANSWERS, by_distinct_value, quoted, word

_SPREADSHEET_ERROR = re.compile(r"#[a-z/0]+[!?]?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)([,.])\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([,.])\d{3}")
"""1,234 may be a little over one, or over a thousand."""
_VERDICTS = {"match": 1.0, "mismatch": 0.0}


class ScoreReader:
    """Converts a column a page at a time, and remembers how it has written its numbers."""

    def __init__(self) -> None:
        self._decimal_marks: set[str] = set()
        self._thousands_marks: set[str] = set()
        self._graded = False
        """Whether it has held numbers other than 0 and 1."""
        self._verdicts = False

    def __call__(self, values: list[Any]) -> NDArray[np.float64]:
        """NaN wherever a score is missing or not finite."""
        found = None if "," in self._decimal_marks else _plain_numbers(values)
        if found is None:
            by_distinct_value(self._learn, values)
            found = np.array(by_distinct_value(self._score, values))
        elif np.any(found != np.round(found), where=np.isfinite(found)):
            self._decimal_marks.add(".")
        found = np.where(np.isfinite(found), found, np.nan)
        graded = ~np.isnan(found) & (found != 0) & (found != 1)
        self._graded = self._graded or bool(graded.any())
        if self._graded and self._verdicts:  # Among measurements, `failed` is no score of 0.
            place = next((i for i, v in enumerate(values) if _is_verdict(v)), int(graded.argmax()))
            cause = "which is not a number" if _is_verdict(values[place]) else "among verdicts"
            raise PlacedError(place, f"holds {quoted(values[place])}, {cause}")
        return found

    def _learn(self, value: Any) -> None:
        written = _written(value)
        if _is_verdict(value):
            self._verdicts = True
        elif not isinstance(value, str) or _EITHER.fullmatch(written):
            return
        elif grouped := _GROUPED.fullmatch(written):
            self._thousands_marks.add(grouped[1])
            self._decimal_marks.update(grouped[2] or "")
        elif mark := re.match(r"[-+]?\d*([,.])\d", written):
            self._decimal_marks.add(mark[1])

    def _score(self, value: Any) -> float:
        written = _written(value)
        if not written or _SPREADSHEET_ERROR.fullmatch(written):
            return math.nan
        if written in ("true", "false") or _is_verdict(value):
            return _VERDICTS.get(ANSWERS[written], math.nan)
        number, percent = written.removesuffix("%").rstrip(), "e-2" * written.endswith("%")
        grouped = _GROUPED.fullmatch(number) if isinstance(value, str) else None
        if grouped and (not _EITHER.fullmatch(number) or self._marks_thousands(grouped[1], value)):
            number = number.replace(grouped[1], "")
        try:
            return float(number.replace(",", ".") + percent)
        except ValueError:
            raise ValueError(f"holds {quoted(value)}, which is not a number") from None

    def _marks_thousands(self, mark: str, value: str) -> bool:
        """What the mark in 1,234 or 1.234 means, going by the rest of the column."""
        decimals = self._decimal_marks
        if mark in self._thousands_marks and mark not in decimals:
            return True
        if decimals == {mark} or (mark == "." and "," not in decimals):
            return False
        raise ValueError(
            f"holds {quoted(value)}, whose {'comma' if mark == ',' else 'point'} may mark decimals "
            "or thousands; write the column with a decimal point and no thousands separator"
        )


def _plain_numbers(values: list[Any]) -> NDArray[np.float64] | None:
    """None unless each value is blank, or a number as Python writes it."""
    without_blanks = (math.nan if value in (None, "", ABSENT) else value for value in values)
    for tried in (values, without_blanks):
        with suppress(TypeError, ValueError, OverflowError):
            return np.fromiter(map(float, tried), np.float64, len(values))
    return None


def _written(value: Any) -> str:
    return word(value).replace("−", "-")


def _is_verdict(value: Any) -> bool:
    """Whether it is a word such as PASS or incorrect."""
    found = word(value)
    return found in ANSWERS and found not in ("true", "false") and not found[0].isdigit()
