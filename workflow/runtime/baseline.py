"""A summary of the calibration rows' scores, for telling whether new ones have drifted."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .arguments import finite


class Baseline(NamedTuple):
    effective_rows: int
    """How many independent rows would tell as much."""
    pass_rate: float
    scores: list[float]
    shares: list[float]
    """The share of rows at or under each of `scores`."""
    class_shares: list[list[float]]
    """The same among matches and among mismatches, or empty where that is not known."""

    @classmethod
    def read(cls, saved: Mapping[str, Any]) -> "Baseline":
        rows, pass_rate = int(saved["effective_rows"]), saved["pass_rate"]
        lists = saved["scores"], saved["shares"], *saved.get("class_shares", ())
        scores, shares, *classes = (list(map(finite, each)) for each in lists)
        even = scores and len(set(map(len, lists))) == 1 and len(classes) in (0, 2)
        if not (rows > 0 and 0 <= pass_rate <= 1 and even):
            raise ValueError("a baseline does not add up")
        return cls(rows, pass_rate, scores, shares, classes)
