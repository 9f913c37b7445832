"""Using a thresholds file in production. Only the standard library loads until texts are scored."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import InputError

if TYPE_CHECKING:
    from ..scoring.scorers import Scorer

FORMAT = "cutline-thresholds"
VERSION = 1

_BY_CUTS_REACHED = ("fail", "review", "review", "pass")

Entry = dict[str, Any]
"""One model's part of a thresholds file."""


class ModelChangedError(InputError):
    """Another model goes by the name of the one that was calibrated."""

    exit_status = 1


class Baseline(NamedTuple):
    """The calibration rows' scores in brief, for telling whether new ones have drifted."""

    rows: int
    pass_rate: float
    scores: list[float]
    shares: list[float]
    """The share of rows at or under each of `scores`."""

    @classmethod
    def of(cls, saved: Entry) -> "Baseline":
        scores, shares = (list(map(_finite, saved[key])) for key in ("scores", "shares"))
        found = cls(int(_finite(saved["rows"])), saved["pass_rate"], scores, shares)
        if not (found.rows > 0 and 0 <= found.pass_rate <= 1 and len(scores) == len(shares) > 0):
            raise ValueError("not a baseline")
        return found


class Threshold:
    """One model's cut.

    `passes` and `decide` take a score, a list of scores or an array, and answer in kind. Given
    `reference` and `response` instead, they compute the score first.
    """

    def __init__(self, name: str, entry: Entry) -> None:
        self.name = name
        self.threshold = _finite(entry["threshold"])
        self.operator: str = entry["operator"]
        self.identity: dict[str, Any] = dict(entry["identity"])
        self.fingerprint = [_finite(value) for value in entry["fingerprint"]]
        self.provisional = bool(entry["provisional"])
        self.false_pass_rate = entry["false_pass_rate"]
        self.groups = {group: _finite(own["threshold"]) for group, own in entry["groups"].items()}
        band = entry["band"]
        self.band = (_finite(band["fail_at"]), _finite(band["pass_at"])) if band else None
        self.column: str | None = entry["column"]
        self.baselines = {
            group: Baseline.of(own["baseline"])
            for group, own in [(None, entry), *entry["groups"].items()]
            if own["baseline"]
        }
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
        given = self._given(score, reference, response)
        if isinstance(given, list | tuple):
            return [self.passes(each, group=group) for each in given]
        return self._reaches(_checked(given), self.cut(group))

    def decide(
        self,
        score: Any = None,
        *,
        reference: str | Sequence[str] | None = None,
        response: str | None = None,
        group: object = None,
    ) -> Any:
        """`pass` or `fail` as `passes` has it, but `review` inside the review band."""
        given = self._given(score, reference, response)
        if isinstance(given, list | tuple):
            return [self.decide(each, group=group) for each in given]
        cut, scores = self.cut(group), _checked(given)
        reached = sum(self._reaches(scores, each) for each in (cut, *(self.band or (cut, cut))))
        if isinstance(scores, float):
            return _BY_CUTS_REACHED[reached]
        import numpy as np

        return np.array(_BY_CUTS_REACHED)[reached]

    def score(self, reference: str | Sequence[str], response: str) -> float:
        """The score as it was computed for calibration: the best over the references."""
        references = (reference,) if isinstance(reference, str) else tuple(reference)
        if math.isnan(score := float(self.scorer.score([(references, response)])[0])):
            raise InputError("The reference is blank, so there is nothing to compare with.")
        return score

    @cached_property
    def scorer(self) -> "Scorer":
        """Loads the model, and makes sure that it is still the one that was calibrated."""
        from ..scoring.probes import same_model
        from ..scoring.scorers import scorer_for

        scorer = scorer_for(self.identity)
        if self.fingerprint and not same_model(self.fingerprint, scorer.probe()):
            raise ModelChangedError(
                f"The model behind {self.name} is not the one that was calibrated: it embeds "
                "the probe texts differently. Score with --refresh, then export again; the "
                "labels still count."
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

    def _reaches(self, score: Any, cut: float) -> Any:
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
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise _damaged(path) from error
    if ours and version > VERSION:
        raise InputError(
            f"{path} is a version {version} thresholds file from a newer Cutline, and this "
            f"release reads version {VERSION}. Upgrade Cutline."
        )
    if thresholds is None:
        raise _damaged(path)
    for name, identity in (expect or {}).items():
        thresholds[name].expect(identity)
    return thresholds


def _damaged(path: str | PathLike[str]) -> InputError:
    return InputError(
        f"{path} is damaged, or is not a JSON thresholds file. "
        "Write one with `cutline export -o thresholds.json`."
    )


def _checked(scores: Any) -> Any:
    if not getattr(scores, "ndim", 0):
        return _finite(scores)
    import numpy as np  # Whoever has an array has loaded it already.

    values = np.asarray(scores)
    if values.dtype.kind not in "fiu" or not np.isfinite(values).all():
        return np.array([_finite(value) for value in values.ravel().tolist()]).reshape(values.shape)
    return values.astype(float)


def _finite(value: Any) -> float:
    try:
        if math.isfinite(value) and not isinstance(value, bool):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise InputError(f"A score must be a finite number, not {value!r}, so nothing was decided.")
