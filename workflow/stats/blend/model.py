"""A fitted blend: plain numbers that turn a row's inputs into its chance of a match."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..label_model.inference import logistic
from ..pool import Floats

LENGTH = "style/length"
"""The input that is 0 for a blank response, which never matches."""


class Term(NamedTuple):
    """Adds `weight * (clip(value, low, high) - centre)` to the log odds."""

    weight: float
    centre: float
    low: float
    high: float
    spread: float
    """The input's standard deviation, by which weights can be compared."""

    def push(self, values: Floats) -> Floats:
        held: Floats = np.clip(values.astype(float), self.low, self.high)
        return self.weight * (held - self.centre)


@dataclass(frozen=True)
class Blend:
    intercept: float
    terms: Mapping[str, Term]
    """By input: a text feature, a model's name, or `MODEL/OUTPUT`."""

    def scores(self, inputs: Mapping[str, Floats]) -> Floats:
        """Each row's chance of a match, or NaN if it lacks an input.

        Terms are added in turn, so that a row's score is the same alone as in any batch.
        """
        odds = np.full(len(inputs[LENGTH]), self.intercept)
        for name, term in self.terms.items():
            odds += term.push(inputs[name]) if name in inputs else np.nan
        return np.where(inputs[LENGTH] == 0, 0.0, logistic(odds).round(9))

    def to_dict(self) -> dict[str, Any]:
        terms = {name: term._asdict() for name, term in self.terms.items()}
        return {"intercept": self.intercept, "terms": terms}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        terms = {
            name: Term(*(float(term[field]) for field in Term._fields))
            for name, term in saved["terms"].items()
        }
        if not math.isfinite(saved["intercept"] + sum(map(sum, terms.values()))):
            raise ValueError("a weight is not a finite number")
        return cls(float(saved["intercept"]), terms)
