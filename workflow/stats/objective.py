"""What a threshold is meant to achieve."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal, cast, get_args

from ...errors import InputError

Kind = Literal["f", "precision", "recall", "cost"]
Positive = Literal["match", "mismatch"]

_FORMS = "f1, f:2, precision:0.9, recall:0.95, cost:false-pass=40 or cost:false-fail=40"


@dataclass(frozen=True)
class Objective:
    kind: Kind = "f"
    value: float = 1.0
    """Beta for `f`, the target for `precision` and `recall`, and for `cost` the price of a
    false pass in false fails."""
    positive: Positive = "match"
    """The class that precision, recall and F refer to."""
    confidence: float = 0.9
    prevalence: float | None = None
    """The positive class's share in production, where the file's own share is not it."""
    model: str | None = None
    """The one model that labels are spent on. None serves them all."""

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
        if positive not in get_args(Positive):
            raise InputError(f"The positive class is match or mismatch, not {positive!r}.")
        if not 0.5 <= confidence < 1:
            raise InputError(f"Confidence must be at least 0.5 and under 1, not {confidence:g}.")
        if prevalence is not None and not 0 < prevalence < 1:
            raise InputError(f"Prevalence must lie between 0 and 1, not {prevalence:g}.")
        kind, value = _parse_spec(spec, positive)
        return cls(kind, value, cast(Positive, positive), confidence, prevalence, model)

    @property
    def guaranteed(self) -> bool:
        """Whether the cut needs a finite-sample test rather than an estimate."""
        return self.kind in ("precision", "recall")

    @property
    def spec(self) -> str:
        """The objective as the command line spells it."""
        if self.kind == "cost":
            if self.value >= 1:
                return f"cost:false-pass={self.value:g}"
            return f"cost:false-fail={1 / self.value:g}"
        return "f1" if (self.kind, self.value) == ("f", 1) else f"{self.kind}:{self.value:g}"

    def to_dict(self) -> dict[str, Any]:
        """The arguments of `parse` that give this objective."""
        options = {k: v for k, v in asdict(self).items() if k not in ("kind", "value")}
        return {"spec": self.spec, **options}


def _parse_spec(spec: str, positive: str) -> tuple[Kind, float]:
    name, _, argument = spec.lower().replace(" ", "").partition(":")
    mistake, _, number = argument.rpartition("=")
    if name in ("f1", "f2", "f0.5") and not argument:
        return "f", float(name[1:])
    mistakes = ("", "false-pass", "false-fail") if name == "cost" else ("",)
    if name not in get_args(Kind) or mistake not in mistakes:
        raise InputError(f"{spec!r} is not an objective. Use {_FORMS}.")
    try:
        value = float(number)
    except ValueError:
        raise InputError(f"{spec!r} needs a number. Use {_FORMS}.") from None
    if name in ("precision", "recall") and not 0 < value < 1:
        raise InputError(f"A {name} target lies between 0 and 1, such as 0.9; got {number}.")
    if not 0 < value < math.inf:
        raise InputError(f"The number in {spec!r} must be above 0.")
    if name == "cost":
        # A bare ratio prices a missed positive.
        mistake = mistake or ("false-fail" if positive == "match" else "false-pass")
        return "cost", value if mistake == "false-pass" else 1 / value
    return cast(Kind, name), value
