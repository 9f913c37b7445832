"""The result of a calibration. Thresholds are in each model's own units."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from ..curve import Curve, Operator, Point
from ..estimation.estimate import Estimate as Estimate
from ..objective import Objective
from ..pool import Floats
from ..rates.result import SystemsSummary

Verdict = Literal["ready", "weak", "needs_labels", "no_signal", "unreachable"]

_IN_MEMORY = {"json": False}
_NO_THRESHOLD = {
    "no_signal": "its score tells matches from mismatches hardly better than chance",
    "unreachable": "no threshold of its score meets the target",
    "needs_labels": "it has no threshold until there are more labels",
}


@dataclass(frozen=True)
class Highlight:
    """One of the best points of the PR curve: by macro-F1 under that objective, else by F1."""

    threshold: float
    precision: float
    recall: float
    f1: float
    macro_f1: float


@dataclass(frozen=True)
class Audit:
    """A threshold that the user named, beside the calibrated one."""

    threshold: float
    precision: Estimate
    recall: Estimate
    f1: Estimate
    false_pass_rate: Estimate
    false_fail_rate: Estimate
    point: Point
    f1_gain: Estimate | None
    """What switching to the calibrated cut gains."""
    sentence: str
    macro_f1_gain: Estimate | None = None


@dataclass(frozen=True)
class ReviewBand:
    """Pass from `pass_at`, fail short of `fail_at`, and send what lies between to a person."""

    pass_at: float
    fail_at: float
    automated: float
    """The share of rows decided without a person."""
    error_rate: Estimate
    """The share of those decisions that is wrong."""


@dataclass(frozen=True)
class GroupResult:
    """One group under the model's cut, or under its own when calibrated by group."""

    rows: int
    labels: int
    threshold: float
    pass_rate: float
    match_rate: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate
    false_pass_rate: Estimate
    unfair: bool
    """Whether the cut credibly misjudges this group's match rate by a wide margin."""


@dataclass(frozen=True)
class ModelResult:
    """Figures are None until both classes have been seen. Those that depend on the cut
    describe passing everything while `threshold` is None."""

    verdict: Verdict
    sentence: str
    operator: Operator
    unscored: int
    """Rows that have no score from this model, and are left out of its figures."""
    threshold: float | None = None
    threshold_range: tuple[float, float] | None = None
    pinned: bool = False
    """The user chose this threshold, so no guarantee is attached."""
    guarantee: str | None = None
    """Exactly what is promised, once a target is certified."""
    labels_needed: int | None = None
    trivial: bool = False
    """Whether `threshold` passes every row or fails every row."""
    advice: str | None = None
    """What to try next, for a model that more labels will not make usable. `sentence` ends so."""
    meaning: str | None = None
    """What `threshold` asks of a response, in words, for a score that can be put so."""
    accuracy: Estimate | None = None
    kappa: Estimate | None = None
    macro_f1: Estimate | None = None
    precision: Estimate | None = None
    recall: Estimate | None = None
    f1: Estimate | None = None
    false_pass_rate: Estimate | None = None
    false_fail_rate: Estimate | None = None
    average_precision: Estimate | None = None
    chance_precision: float | None = None
    """The average precision of a score that knows nothing: the positive class's share."""
    roc_auc: Estimate | None = None
    point: Point | None = None
    """The confusion matrix and plain figures at `threshold`."""
    pass_everything: Point | None = None
    fail_everything: Point | None = None
    highlights: tuple[Highlight, ...] = ()
    table: tuple[Point, ...] = ()
    """About a dozen cuts across the score range."""
    band: ReviewBand | None = None
    audit: Audit | None = None
    groups: dict[str, GroupResult] = field(default_factory=dict)
    curve: Curve | None = field(default=None, metadata=_IN_MEMORY, repr=False)

    @property
    def exportable(self) -> bool:
        return self.why_not_exportable is None

    @property
    def why_not_exportable(self) -> str | None:
        """Why exports leave this model out, as a clause. A pinned threshold is never left out."""
        if self.pinned:
            return None
        if self.advice and self.threshold is None and self.verdict == "needs_labels":
            return "it has no threshold, and more labels would not give it one (needs_labels)"
        if self.threshold is None or self.verdict == "no_signal":
            return f"{_NO_THRESHOLD[self.verdict]} ({self.verdict})"
        if self.trivial:
            return f"its cut gives every row the same decision ({self.verdict})"
        return None


@dataclass(frozen=True)
class Comparison:
    """Two models on the same labels, each at its own cut."""

    better: str
    worse: str
    measure: str
    difference: Estimate
    distinguishable: bool


@dataclass(frozen=True)
class Calibration:
    objective: Objective
    rows: int
    labels: int
    """Rows that have a match or mismatch label of their own, whatever its origin."""
    models: dict[str, ModelResult]
    recommended: str | None
    recommendation: str
    """The choice among the models, in plain words."""
    settled: bool
    """Whether more labels are no longer worth asking for."""
    by_group: bool = False
    match_rate: Estimate | None = None
    comparisons: tuple[Comparison, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader must know before trusting the figures."""
    systems: SystemsSummary | None = None
    """The rates of right answers, and the comparison that the objective names."""
    order: tuple[str, ...] = field(default=(), metadata=_IN_MEMORY)
    """The models that have figures, from best to worst by the objective."""
    match_chance: Floats | None = field(default=None, metadata=_IN_MEMORY, repr=False)
    """For each pool row, the chance of a match predicted from its scores and texts. It is given
    for labelled rows too, where it shows which labels are surprising."""

    def ranking(self) -> list[str]:
        """The recommended model, the other exportable ones from best to worst, then the rest."""
        names = dict.fromkeys([*self.order, *self.models])
        return sorted(names, key=lambda n: (n != self.recommended, not self.models[n].exportable))

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, ready for JSON."""
        options = self.objective.to_dict()
        return {**_plain(self), "objective": options.pop("spec"), "options": options}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        shown = (f.name for f in fields(value) if f.metadata.get("json", True))
        return {name: _plain(getattr(value, name)) for name in shown}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value
