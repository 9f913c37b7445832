"""The outcome of a check: what passed, what failed, and how far to trust it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .comparison import Comparison
from .drift_report import Findings


class Check(NamedTuple):
    name: str
    """`model`, `coverage`, `drift`, `min_pass_rate`, `pairing` or `regression`."""
    model: str
    passed: bool
    sentence: str


@dataclass(frozen=True)
class CheckResult:
    findings: Findings
    checks: list[Check]
    advice: list[str]
    gate: bool = False
    """Whether it tested the answers. Otherwise it tested only that the thresholds still fit."""
    doubts: list[str] = field(default_factory=list)
    """Why the grader cannot be trusted on these answers."""
    comparison: Comparison | None = None

    @property
    def ok(self) -> bool:
        return all(check.passed for check in self.checks)

    def headline(self) -> str:
        if not self.gate:
            passed = "no sign that the thresholds have stopped fitting; accuracy was not tested"
            return passed if self.ok else "FAILED"
        verdict = "passed" if self.ok else "FAILED"
        return verdict + (", but the grader cannot be trusted here" if self.doubts else "")

    def reworded(self, reword: Callable[[str], str]) -> "CheckResult":
        """The same, with each sentence in an interface's own terms."""
        return replace(
            self,
            findings=replace(self.findings, notes=list(map(reword, self.findings.notes))),
            checks=[check._replace(sentence=reword(check.sentence)) for check in self.checks],
            advice=list(map(reword, self.advice)),
        )

    def to_dict(self) -> dict[str, Any]:
        return self.findings.to_dict() | {
            "ok": self.ok,
            "advice": self.advice,
            "checks": [check._asdict() for check in self.checks],
            "trusted": not self.doubts if self.gate else None,
            "doubts": self.doubts,
            "baseline": self.comparison and self.comparison.to_dict(),
        }
