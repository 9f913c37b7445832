"""What a threshold is meant to achieve, and which question the labels are spent on."""

import csv
import io
import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, cast, get_args

from ...errors import InputError

Kind = Literal["macro-f1", "f", "precision", "recall", "false-pass", "cost"]
Positive = Literal["match", "mismatch"]
Question = Literal["threshold", "rates", "compare"]

DEFAULT_OBJECTIVE = "macro-f1"
FORMS = (
    "macro-f1, f1, f:2, false-pass:0.05, precision:0.9, recall:0.95, cost:false-pass=40, "
    "cost:false-fail=40, rates or compare:A,B"
)
_TARGETS = {"precision": 0.9, "recall": 0.95, "false-pass": 0.05}
"""The guaranteed kinds, each with an example of its number."""


@dataclass(frozen=True)
class Objective:
    kind: Kind = "macro-f1"
    """How thresholds are chosen."""
    value: float = 1.0
    """Beta for `f`, the target for a guaranteed kind, and for `cost` the price of a false pass
    in false fails."""
    positive: Positive = "match"
    """The class that precision, recall, F and `prevalence` refer to."""
    confidence: float = 0.9
    prevalence: float | None = None
    """The positive class's share in production, where the file's own share is not it."""
    model: str | None = None
    """The one model that labels are spent on. None serves them all."""
    question: Question = "threshold"
    """What labels are spent on. Under `rates` and `compare`, `kind` is `macro-f1`."""
    compared: tuple[str, str] | None = None
    """The groups A and B of `compare:A,B`."""

    @classmethod
    def parse(
        cls,
        spec: str,
        *,
        positive: str = "match",
        confidence: float = 0.9,
        prevalence: float | None = None,
        model: str | None = None,
    ) -> "Objective":
        """The objective that `spec`, one of `FORMS`, names."""
        if not isinstance(spec, str):
            raise InputError(f"An objective is a text such as {FORMS}, not {spec!r}.")
        if positive not in get_args(Positive):
            raise InputError(f"The positive class is match or mismatch, not {positive!r}.")
        if not (isinstance(confidence, Real) and 0.5 <= confidence < 1):
            raise InputError(f"Confidence must be at least 0.5 and under 1, not {confidence!r}.")
        if prevalence is not None and not (isinstance(prevalence, Real) and 0 < prevalence < 1):
            raise InputError(f"Prevalence must lie between 0 and 1, not {prevalence!r}.")
        if not isinstance(model, str | None):
            raise InputError(f"A model is named by a text, not {model!r}.")
        options = cls(
            positive=cast(Positive, positive),
            confidence=float(confidence),
            prevalence=None if prevalence is None else float(prevalence),
            model=model,
        )
        name, _, argument = spec.partition(":")
        name = name.strip().lower()
        if name == "compare":
            return replace(options, question="compare", compared=_parse_groups(argument))
        if name == "rates" and not argument:
            return replace(options, question="rates")
        kind, value = _parse_kind(spec, positive)
        return replace(options, kind=kind, value=value)

    @property
    def guaranteed(self) -> bool:
        """Whether the cut needs a finite-sample test rather than an estimate."""
        return self.kind in _TARGETS

    @property
    def tested(self) -> "Objective":
        """The precision or recall target that certifies this one.

        A false pass rate of at most r is a recall of at least 1 - r on the mismatches.
        """
        if self.kind != "false-pass":
            return self
        value = round(1 - self.value, 12)
        return replace(self, kind="recall", value=value, positive="mismatch", prevalence=None)

    @property
    def spec(self) -> str:
        """The text that `parse` reads."""
        if self.compared:
            names = io.StringIO()
            csv.writer(names).writerow(self.compared)
            return f"compare:{names.getvalue().rstrip()}"
        if self.question == "rates":
            return "rates"
        if self.kind == "macro-f1":
            return "macro-f1"
        if self.kind == "cost":
            if self.value >= 1:
                return f"cost:false-pass={self.value:g}"
            return f"cost:false-fail={1 / self.value:g}"
        return "f1" if (self.kind, self.value) == ("f", 1) else f"{self.kind}:{self.value:g}"

    @property
    def measure(self) -> str:
        """The name of what `Counts.merit` computes, by which models are compared."""
        return {
            "macro-f1": "macro-F1",
            "f": f"F{self.value:g}",
            "cost": "cost per row",
            "precision": "recall",
            "recall": "precision",
            "false-pass": "the share of matches that pass",
        }[self.kind]

    def to_dict(self) -> dict[str, Any]:
        """The arguments of `parse` that give this objective."""
        names = ("spec", "positive", "confidence", "prevalence", "model")
        return {name: getattr(self, name) for name in names}


def _parse_groups(argument: str) -> tuple[str, str]:
    fields = next(csv.reader([" ".join(argument.splitlines())], skipinitialspace=True))
    names = [name.strip() for name in fields]
    if len(names) != 2 or not all(names):
        raise InputError(
            f"compare takes two groups or runs, as in compare:A,B; got {argument!r}. "
            "Put a name that has a comma in double quotes."
        )
    if names[0] == names[1]:
        raise InputError(f"compare takes two different groups or runs; got {names[0]!r} twice.")
    return names[0], names[1]


def _parse_kind(spec: str, positive: str) -> tuple[Kind, float]:
    name, _, argument = spec.lower().replace(" ", "").replace("_", "-").partition(":")
    mistake, _, number = argument.rpartition("=")
    if name == "macro-f1" and not argument:
        return "macro-f1", 1.0
    if name in ("f1", "f2", "f0.5") and not argument:
        return "f", float(name[1:])
    mistakes = ("", "false-pass", "false-fail") if name == "cost" else ("",)
    if name not in ("f", "cost", *_TARGETS) or mistake not in mistakes:
        raise InputError(f"{spec!r} is not an objective. Use {FORMS}.")
    try:
        value = float(number)
    except ValueError:
        raise InputError(f"{spec!r} needs a number. Use {FORMS}.") from None
    if name in _TARGETS and not 0 < value < 1:
        raise InputError(
            f"A {name} target lies between 0 and 1, such as {_TARGETS[name]}; got {number}."
        )
    if not 0 < value < math.inf:
        raise InputError(f"The number in {spec!r} must be above 0.")
    if name == "cost":
        # A bare ratio prices a missed positive.
        mistake = mistake or ("false-fail" if positive == "match" else "false-pass")
        return "cost", value if mistake == "false-pass" else 1 / value
    return cast(Kind, name), value
