"""One model's threshold in production. Only the standard library loads until texts are scored."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...errors import InputError, ServiceError
from .arguments import Ready, References, Texts, finite, is_many, rows_of
from .baseline import Baseline
from .grade import ESCALATED, Grade, reason_for
from .loading import ScorerLoader

if TYPE_CHECKING:
    from ..scorers.protocol import Item, Scorer, Scores, Spec

Entry = dict[str, Any]
"""One model's part of a thresholds file."""

# What a score is called, by how many it reaches of the band's lower end, the cut and the upper end.
_PASSES = (False, False, True, True)
_DECISIONS = ("fail", "review", "review", "pass")
_FIGURES = ("false_pass_rate", "false_fail_rate", "accuracy", "kappa", "macro_f1")


class ModelChangedError(InputError):
    """Another model goes by the name of the one that was calibrated."""

    exit_status = 1


class Threshold:
    """One model with its threshold: a grader.

    `passes` and `decide` take a score, a list of scores or an array, and answer in kind. Given
    `reference` and `response` instead, they compute the score first. A list of responses is scored
    as one batch, and takes a list of as many references. `question` and `group` are one for all,
    or one for each. `scores` holds the ready scores of the imported models in `needs`, by name.
    """

    def __init__(self, name: str, entry: Entry, loader: ScorerLoader) -> None:
        self.name, self._loader = name, loader
        self.threshold = finite(entry["threshold"])
        self.operator: str = entry["operator"]
        self._sign = {">=": 1, "<=": -1}[self.operator]
        self.provisional = bool(entry["provisional"])
        self.pinned = bool(entry["pinned"])
        self.weak = entry.get("verdict") == "weak"
        self.false_pass_rate, self.false_fail_rate, self.accuracy, self.kappa, self.macro_f1 = (
            finite(figure["value"]) if figure else None for figure in map(entry.get, _FIGURES)
        )
        self.unscored_share = finite(entry.get("unscored_share", 0))
        """The share of the calibration's rows that had no score."""
        self.groups = {group: finite(own["threshold"]) for group, own in entry["groups"].items()}
        band = entry["band"]
        self.band = (finite(band["fail_at"]), finite(band["pass_at"])) if band else None
        if self.band and not min(self.band) <= self.threshold <= max(self.band):
            self.band = None  # Someone has edited the threshold, and the band was the old one's.
        self.identity: dict[str, Any] = dict(entry["identity"])
        self.fingerprint = [finite(value) for value in entry["fingerprint"]]
        self.column = str(entry["column"] or name)
        self.needs = {model: str(column) for model, column in entry.get("needs", {}).items()}
        """The imported models whose ready scores this one takes, each with its column."""
        self.baselines = {
            group: Baseline.read(own["baseline"])
            for group, own in [(None, entry), *entry["groups"].items()]
            if own.get("baseline")
        }
        """By group. None stands for all rows, and "" for those in no group."""
        if ungrouped := entry.get("ungrouped_baseline"):
            self.baselines[""] = Baseline.read(ungrouped)

    def __repr__(self) -> str:
        weak = "weak, " if self.weak else ""
        return f"<Threshold {self.name!r}: {weak}score {self.operator} {self.threshold}>"

    def passes(
        self,
        score: Any = None,
        *,
        question: Texts | None = None,
        reference: References | None = None,
        response: Texts | None = None,
        group: object = None,
        scores: Ready | None = None,
    ) -> Any:
        """Whether a response counts as a match. A score equal to the threshold passes."""
        found = self._given(score, reference, response, question, scores)
        return self._judge(found, group, _PASSES)

    def decide(
        self,
        score: Any = None,
        *,
        question: Texts | None = None,
        reference: References | None = None,
        response: Texts | None = None,
        group: object = None,
        scores: Ready | None = None,
    ) -> Any:
        """`pass` or `fail` as `passes` has it, but `review` inside the review band."""
        found = self._given(score, reference, response, question, scores)
        return self._judge(found, group, _DECISIONS)

    def grade(
        self,
        *,
        question: Texts | None = None,
        reference: References,
        response: Texts,
        group: object = None,
        scores: Ready | None = None,
    ) -> Any:
        """A `Grade` with the decision, the score and the reason, or a list of them for a batch."""
        from .sharing import remembering

        with remembering():  # A reason may look at a part's scores again.
            items, found = self._evaluate(reference, response, question, scores)
            details = list(map(self._detail, items))
        values = found.values.tolist()
        passed = self._judge(values, group, _PASSES)
        groups = list(group) if is_many(group) else [group] * len(items)
        grades = []
        for row, item in enumerate(items):
            outputs = {name: float(column[row]) for name, column in found.outputs.items()}
            grade = Grade(passed[row], values[row], self.cut(groups[row]), "", outputs)
            reason = reason_for(grade, item, self.name, self.spec, self.operator, details[row])
            grades.append(grade._replace(reason=reason))
        return grades if is_many(response) else grades[0]

    def score(
        self,
        reference: References,
        response: Texts,
        *,
        question: Texts | None = None,
        scores: Ready | None = None,
    ) -> Any:
        """The score as it was computed for calibration, or a list of them for a batch."""
        values = self._evaluate(reference, response, question, scores)[1].values.tolist()
        return values if is_many(response) else values[0]

    def cut(self, group: object = None) -> float:
        """The group's own threshold, or the common one where it has none."""
        return self.threshold if group is None else self.groups.get(str(group), self.threshold)

    @cached_property
    def spec(self) -> "Spec":
        from ..scorers.registry import spec_of

        return spec_of(self.identity)

    @cached_property
    def scorer(self) -> "Scorer":
        """Loads the model, and makes sure that it is still the one that was calibrated."""
        from ..scorers.probes import same_model

        with self._loader.lock:
            scorer = self._loader.context.scorer_for(self.spec)
            if self.fingerprint and not same_model(self.fingerprint, scorer.fingerprint()):
                raise ModelChangedError(
                    f"The model behind {self.name} is not the one that was calibrated: it scores "
                    "the probe texts differently. Run `score(refresh=True)` on it and export "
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
        elif not isinstance(identity, Mapping):
            raise InputError(f"Expect a model's name or a dict of its fields, not {identity!r}.")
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

    def _given(self, score: Any, reference: Any, response: Any, question: Any, ready: Any) -> Any:
        if score is not None and all(
            each is None for each in (reference, response, question, ready)
        ):
            return score
        if score is not None or reference is None or response is None:
            raise InputError(
                "Give either a score, which is a finite number, or both a reference and a response."
            )
        return self.score(reference, response, question=question, scores=ready)

    def _evaluate(
        self, reference: Any, response: Any, question: Any, ready: Any
    ) -> "tuple[list[Item], Scores]":
        import numpy as np

        from ..scorers.protocol import Item, Scores

        traits = self.spec.traits
        items = [Item(*row) for row in rows_of(reference, response, question, ready)]
        for row, item in enumerate(items):
            if traits.needs_reference and not any(map(str.strip, item.references)):
                where = _place(row, response)
                raise InputError(
                    f"The reference{where} is blank, so there is nothing to compare with."
                )
        if traits.computed:
            found = self.scorer.evaluate(items)
        else:
            found = Scores(np.array([item.given.get(self.name, math.nan) for item in items]))
        needs = self.needs if traits.computed else [self.name]
        # A grader that escalates needs ready scores only for some rows, and gives those NaN.
        forgotten = not set(needs) <= set(ready or ()) and ESCALATED not in found.outputs
        if forgotten and traits.computed:  # A blank response fails without them.
            forgotten = any(self.spec.to_read(items))
        for row in np.flatnonzero(np.isnan(found.values) | forgotten).tolist():
            where = _place(row, response)
            if lacking := [name for name in needs if name not in items[row].given]:
                raise InputError(
                    f"The response{where} needs a score of {lacking[0]}. Those came ready in a "
                    f"file, so Cutline cannot compute it: pass scores={{{lacking[0]!r}: ...}}."
                )
            raise ServiceError(f"{self.name} gave no score for the response{where}.")
        return items, found

    def _detail(self, item: "Item") -> str | None:
        read = self.spec.traits.computed and any(self.spec.to_read([item]))
        return self.scorer.reason(item) if read else None

    def _judge(self, scores: Any, group: Any, answers: tuple[Any, ...]) -> Any:
        if is_many(scores) and not hasattr(scores, "ndim"):  # Such as a tuple or a generator.
            scores = list(scores)
        if is_many(group):
            group = list(group)
            if not getattr(scores, "ndim", isinstance(scores, list)) or len(scores) != len(group):
                raise InputError("Give one group, or as many groups as there are scores.")
        if isinstance(scores, list):
            groups = group if is_many(group) else [group] * len(scores)
            return [self._judge(*each, answers) for each in zip(scores, groups, strict=True)]
        if not getattr(scores, "ndim", 0):
            return answers[self._cuts_reached(finite(scores), self.cut(group))]
        import numpy as np  # Whoever has an array has loaded it already.

        values = np.asarray(scores)
        if values.dtype.kind not in "fiu" or not np.isfinite(values).all():
            values = np.reshape([finite(value) for value in values.ravel().tolist()], values.shape)
        cut = np.array(list(map(self.cut, group))) if is_many(group) else self.cut(group)
        return np.array(answers)[self._cuts_reached(values.astype(float), cut)]

    def _cuts_reached(self, scores: Any, cut: Any) -> Any:
        cuts = (cut, *(self.band or (cut, cut)))
        return sum(self._sign * scores >= self._sign * each for each in cuts)


def _place(row: int, response: object) -> str:
    return f" at position {row}" if is_many(response) else ""
