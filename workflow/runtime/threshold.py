"""One model's threshold in production. Only the standard library loads until texts are scored."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import InputError

if TYPE_CHECKING:
    from ..scorers.scorers import Scorer

Entry = dict[str, Any]
"""One model's part of a thresholds file."""

References = str | Sequence[str]

# What a score is called, by how many it reaches of the band's lower end, the cut and the upper end.
_PASSES = (False, False, True, True)
_DECISIONS = ("fail", "review", "review", "pass")


class ModelChangedError(InputError):
    """Another model goes by the name of the one that was calibrated."""

    exit_status = 1


class Baseline(NamedTuple):
    """The calibration rows' scores in brief, for telling whether new ones have drifted."""

    effective_rows: int
    """How many independent rows would tell as much."""
    pass_rate: float
    scores: list[float]
    shares: list[float]
    """The share of rows at or under each of `scores`."""

    @classmethod
    def read(cls, saved: Mapping[str, Any]) -> "Baseline":
        rows, pass_rate = int(saved["effective_rows"]), saved["pass_rate"]
        scores, shares = (list(map(_finite, saved[key])) for key in ("scores", "shares"))
        if not (rows > 0 and 0 <= pass_rate <= 1 and len(scores) == len(shares) > 0):
            raise ValueError("a baseline does not add up")
        return cls(rows, pass_rate, scores, shares)


class Threshold:
    """One model's cut.

    `passes` and `decide` take a score, a list of scores or an array, and answer in kind. Given
    `reference` and `response` instead, they compute the score first. `group` is one name, or a
    name for each score.
    """

    def __init__(self, name: str, entry: Entry) -> None:
        self.name = name
        self.threshold = _finite(entry["threshold"])
        self.operator: str = entry["operator"]
        self._sign = {">=": 1, "<=": -1}[self.operator]
        self.provisional = bool(entry["provisional"])
        self.pinned = bool(entry["pinned"])
        rate = entry["false_pass_rate"]
        self.false_pass_rate = _finite(rate["value"]) if rate else None
        self.groups = {group: _finite(own["threshold"]) for group, own in entry["groups"].items()}
        band = entry["band"]
        self.band = (_finite(band["fail_at"]), _finite(band["pass_at"])) if band else None
        if self.band and not min(self.band) <= self.threshold <= max(self.band):
            self.band = None  # Someone has edited the threshold, and the band was the old one's.
        self.identity: dict[str, Any] = dict(entry["identity"])
        self.fingerprint = [_finite(value) for value in entry["fingerprint"]]
        self.column = str(entry["column"] or name)
        self.baselines = {
            group: Baseline.read(own["baseline"])
            for group, own in [(None, entry), *entry["groups"].items()]
            if own["baseline"]
        }

    def __repr__(self) -> str:
        return f"<Threshold {self.name!r}: score {self.operator} {self.threshold}>"

    def passes(
        self,
        score: Any = None,
        *,
        reference: References | None = None,
        response: str | None = None,
        group: object = None,
    ) -> Any:
        """Whether a response counts as a match. A score equal to the threshold passes."""
        return self._judge(self._given(score, reference, response), group, _PASSES)

    def decide(
        self,
        score: Any = None,
        *,
        reference: References | None = None,
        response: str | None = None,
        group: object = None,
    ) -> Any:
        """`pass` or `fail` as `passes` has it, but `review` inside the review band."""
        return self._judge(self._given(score, reference, response), group, _DECISIONS)

    def cut(self, group: object = None) -> float:
        """The group's own threshold, or the common one where it has none."""
        return self.threshold if group is None else self.groups.get(str(group), self.threshold)

    def score(self, reference: References, response: str) -> float:
        """The score as it was computed for calibration: the best over the references."""
        references: list[Any] = list(reference) if _is_many(reference) else [reference]
        for text in (*references, response):
            if not isinstance(text, str):
                raise InputError(f"A reference or a response must be text, not {text!r}.")
        if not any(map(str.strip, references)):
            raise InputError("The reference is blank, so there is nothing to compare with.")
        return float(self.scorer.score([(references, response)])[0])

    @cached_property
    def scorer(self) -> "Scorer":
        """Loads the model, and makes sure that it is still the one that was calibrated."""
        from ..scorers.probes import same_model
        from ..scorers.scorers import scorer_for

        scorer = scorer_for(self.identity)
        if self.fingerprint and not same_model(self.fingerprint, scorer.probe()):
            raise ModelChangedError(
                f"The model behind {self.name} is not the one that was calibrated: it embeds "
                "the probe texts differently. Run `cutline score --refresh` on it and export "
                "again; the labels still count."
            )
        return scorer

    def expect(self, identity: str | Mapping[str, Any]) -> "Threshold":
        """Refuse unless the threshold was fitted for this model name, or these identity fields."""
        if isinstance(identity, str):
            if identity not in (self.name, self.identity.get("model")):
                raise InputError(
                    f"This threshold was fitted for {self.name!r}, not {identity!r}. "
                    "Every model has a scale of its own, so calibrate the one you use."
                )
        elif changed := [key for key in identity if identity[key] != self.identity.get(key)]:
            fitted, used = (
                ", ".join(f"{key} {side.get(key)!r}" for key in changed)
                for side in (self.identity, identity)
            )
            raise InputError(
                f"The threshold of {self.name!r} was fitted for {fitted}, not {used}. "
                "That changes the scores, so calibrate the model as you use it."
            )
        return self

    def _given(self, score: Any, reference: References | None, response: str | None) -> Any:
        if reference is None and response is None:
            return score
        if score is not None or reference is None or response is None:
            raise InputError("Give either a score, or both a reference and a response.")
        return self.score(reference, response)

    def _judge(self, scores: Any, group: Any, answers: tuple[Any, ...]) -> Any:
        if _is_many(group) and not (_is_many(scores) and len(scores) == len(group)):
            raise InputError("Give one group, or as many groups as there are scores.")
        if isinstance(scores, list | tuple):
            groups = group if _is_many(group) else [group] * len(scores)
            return [self._judge(*each, answers) for each in zip(scores, groups, strict=True)]
        if not getattr(scores, "ndim", 0):
            return answers[self._cuts_reached(_finite(scores), self.cut(group))]
        import numpy as np  # Whoever has an array has loaded it already.

        values = np.asarray(scores)
        if values.dtype.kind not in "fiu" or not np.isfinite(values).all():
            values = np.reshape([_finite(value) for value in values.ravel().tolist()], values.shape)
        cut = np.array(list(map(self.cut, group))) if _is_many(group) else self.cut(group)
        return np.array(answers)[self._cuts_reached(values.astype(float), cut)]

    def _cuts_reached(self, scores: Any, cut: Any) -> Any:
        cuts = (cut, *(self.band or (cut, cut)))
        return sum(self._sign * scores >= self._sign * each for each in cuts)


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _finite(value: Any) -> float:
    try:
        if math.isfinite(value) and not isinstance(value, bool):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise InputError(f"A score or a cut must be a finite number, not {value!r}.")
