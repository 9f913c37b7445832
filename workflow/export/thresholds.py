"""Using a thresholds file in production. Only the standard library loads until texts are scored."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from ...errors import InputError

if TYPE_CHECKING:
    from ..scoring.scorers import Scorer

FORMAT = "cutline-thresholds"
VERSION = 1

Decision = Literal["pass", "review", "fail"]
Entry = dict[str, Any]
"""One model's part of a thresholds file."""


class Threshold:
    """One model's cut.

    `passes` and `decide` take a score, a list of scores or an array, and answer in kind. Given
    `reference` and `response` instead, they compute the score first.
    """

    def __init__(self, name: str, entry: Entry) -> None:
        self.name = name
        self.entry = entry
        self.threshold = _finite(entry["threshold"])
        self.operator: str = entry["operator"]
        self.identity: dict[str, Any] = dict(entry["identity"])
        self.provisional = bool(entry["provisional"])
        self.false_pass_rate = entry["false_pass_rate"]
        self.groups = {group: _finite(own["threshold"]) for group, own in entry["groups"].items()}
        band = entry["band"]
        self.band = (_finite(band["fail_at"]), _finite(band["pass_at"])) if band else None
        self._sign = {">=": 1, "<=": -1}[self.operator]

    def __repr__(self) -> str:
        return f"<Threshold {self.name!r}: score {self.operator} {self.threshold}>"

    def cut(self, group: object = None) -> float:
        """The group's own threshold, or the common one where it has none."""
        return self.threshold if group is None else self.groups.get(str(group), self.threshold)

    def passes(
        self,
        score: Any = None,
        *,
        reference: str | Sequence[str] | None = None,
        response: str | None = None,
        group: object = None,
    ) -> Any:
        """Whether a response counts as a match. A score equal to the threshold passes."""
        cut = self.cut(group)
        return _each(lambda s: self._reaches(s, cut), self._given(score, reference, response), bool)

    def decide(
        self,
        score: Any = None,
        *,
        reference: str | Sequence[str] | None = None,
        response: str | None = None,
        group: object = None,
    ) -> Any:
        """`pass` or `fail` as `passes` has it, but `review` inside the review band."""
        cut = self.cut(group)
        cuts = (cut, *(self.band or ()))

        def decision(value: float) -> Decision:
            reached = [self._reaches(value, each) for each in cuts]
            return "pass" if all(reached) else "review" if any(reached) else "fail"

        return _each(decision, self._given(score, reference, response), str)

    def score(self, reference: str | Sequence[str], response: str) -> float:
        """The score as it was computed for calibration: the best over the references."""
        references = (reference,) if isinstance(reference, str) else tuple(reference)
        return float(self.scorer.score([(references, response)])[0])

    @cached_property
    def scorer(self) -> "Scorer":
        from ..scoring.scorers import scorer_for

        return scorer_for(self.identity)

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

    def _reaches(self, score: float, cut: float) -> bool:
        return self._sign * score >= self._sign * cut

    def _given(
        self, score: Any, reference: str | Sequence[str] | None, response: str | None
    ) -> Any:
        if reference is None and response is None:
            return score
        if score is not None or reference is None or response is None:
            raise InputError("Give either a score, or both a reference and a response.")
        return self.score(reference, response)


class UnknownModelError(InputError, KeyError):
    """The file has no threshold for the model that was asked for."""

    __str__ = InputError.__str__


class Thresholds(Mapping[str, Threshold]):
    """A thresholds file: each model's `Threshold`, by name."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._models = {name: Threshold(name, entry) for name, entry in document["models"].items()}
        self.left_out: dict[str, str] = dict(document["left_out"])
        self.provenance: dict[str, Any] = dict(document["provenance"])
        self.recommended = self._models[document["recommended"]]

    def __getitem__(self, name: str) -> Threshold:
        if name in self._models:
            return self._models[name]
        reason = self.left_out.get(name, "A threshold never carries over to another model.")
        held = ", ".join(map(repr, self))
        raise UnknownModelError(f"The file has thresholds for {held}, not for {name!r}. {reason}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


def load_thresholds(
    path: str | PathLike[str], *, expect: Mapping[str, str | Mapping[str, Any]] | None = None
) -> Thresholds:
    """Read what `cutline export` wrote. `expect` holds identities that must match, by model."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (importing pathlib takes milliseconds)
            document = json.load(file)
        ours, version = document["format"] == FORMAT, int(document["version"])
        thresholds = Thresholds(document) if ours and version == VERSION else None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path) from error
    if ours and version > VERSION:
        raise InputError(
            f"{path} is a version {version} thresholds file from a newer Cutline, and this "
            f"release reads version {VERSION}. Upgrade Cutline."
        )
    if thresholds is None:
        raise damaged(path)
    for name, identity in (expect or {}).items():
        thresholds[name].expect(identity)
    return thresholds


def damaged(path: str | PathLike[str]) -> InputError:
    return InputError(
        f"{path} is damaged, or is not a JSON thresholds file. "
        "Write one with `cutline export -o thresholds.json`."
    )


def _each(judge: Callable[[float], Any], scores: Any, answer: type) -> Any:
    if isinstance(scores, list | tuple):
        return [_each(judge, score, answer) for score in scores]
    if getattr(scores, "ndim", 0):
        import numpy as np  # The caller has loaded it already.

        return np.array(_each(judge, scores.tolist(), answer), dtype=answer)
    return judge(_finite(scores))


def _finite(value: Any) -> float:
    try:
        if math.isfinite(value) and not isinstance(value, bool):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise InputError(f"A score must be a finite number, not {value!r}, so nothing was decided.")
