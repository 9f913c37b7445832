"""Checking a Python caller's arguments. NumPy's numbers serve wherever Python's do."""

import math
import os
from numbers import Integral, Real
from typing import Any

from ...errors import InputError


def whole_number(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise _wrong(name, f"a whole number of at least {least}", value)
    return int(value)


def number(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise _wrong(name, "a finite number", value)
    return float(value)


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _wrong(name, "text", value)
    return str(value)


def file_path(name: str, value: Any) -> str | os.PathLike[str]:
    if not isinstance(value, str | os.PathLike):
        raise _wrong(name, "a file's path", value)
    return value


def _wrong(name: str, wanted: str, value: Any) -> InputError:
    return InputError(f"{name} must be {wanted}, not {value!r:.60}.")
