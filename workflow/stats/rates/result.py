"""What `rates` and `compare` give. Rates and differences are shares, not percentages."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ..estimation.estimate import Estimate

ComparisonVerdict = Literal["better", "worse", "same", "undecided"]

MARGIN = 0.02
"""By default, two systems whose rates differ by less than this are the same."""


@dataclass(frozen=True)
class Rate(Estimate):
    """A share of right answers, or a difference of two, as people would label them.

    `low` and `high` are for further questions from the same source. They allow for the rows that
    have no label, and for the luck of which questions were asked.
    """

    file_low: float
    file_high: float
    """The interval for these very rows. It closes once they are all labelled."""
    rows: int
    labels: int
    """The distinct answers among the rows whose labels count."""
    grader: float | None = None
    """The same figure from the grader's verdicts alone."""


@dataclass(frozen=True)
class Rates:
    overall: Rate
    groups: dict[str, Rate]
    confidence: float
    settled: bool
    """Whether more labels are no longer worth asking for."""
    labels_needed: int
    """About how many more labels would settle it."""
    sentence: str
    notes: tuple[str, ...] = ()
    """What a reader must know before trusting the figures."""
    grader: str | None = None
    """The model behind each `Rate.grader`: the recommended one, at its threshold."""

    def to_dict(self) -> dict[str, Any]:
        """What `cutline rates --json` prints."""
        return {**asdict(self), "notes": list(self.notes)}


@dataclass(frozen=True)
class Flip:
    """A question that one system gets right and the other wrong."""

    a: int
    b: int
    """The `Row.number` of each system's answer."""
    labelled: bool
    """Whether labels on both answers show it. Otherwise it is a prediction."""
    chance: float
    """The predicted chance that it is so; 1 where `labelled`."""
    a_id: str = ""
    b_id: str = ""


@dataclass(frozen=True)
class SystemComparison:
    """B against A, on the questions that both answered."""

    a: str
    b: str
    difference: Rate
    """B's rate less A's. Its rows and labels are those of answers that differ."""
    verdict: ComparisonVerdict
    """What B is. It rests on a wider interval than `difference`, one that holds at every look."""
    margin: float
    confidence: float
    paired: bool
    """False where the groups share too few questions, and all their rows are compared."""
    questions: int
    differing: int
    """The questions on which the answers are not identical."""
    settled: bool
    """Whether there is a verdict, or else labels on these rows cannot bring one."""
    labels_needed: int
    """About how many more labels would settle it, if the estimate stays where it is."""
    sentence: str
    notes: tuple[str, ...] = ()
    grader: str | None = None
    improved: tuple[Flip, ...] = field(default=(), repr=False)
    regressed: tuple[Flip, ...] = field(default=(), repr=False)
    """Each with the surest first."""

    def to_dict(self) -> dict[str, Any]:
        """What `cutline compare --json` prints."""
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}


@dataclass(frozen=True)
class SystemsSummary:
    """What a calibration keeps of the rates, and of the comparison that its objective names."""

    overall: Rate
    groups: dict[str, Rate]
    difference: Rate | None
    verdict: ComparisonVerdict | None
    settled: bool
    labels_needed: int
    sentence: str
    """These three are the comparison's where there is one, and otherwise the rates'."""
