"""A new run beside an old one: the change in the pass rate, and the rows that flipped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from .paired_test import PairedChange, paired_change
from .pairing import GradedRow, Pair, pair_rows


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]
    """Those in which both rows have a decision."""
    only_old: int
    only_new: int
    change: PairedChange
    margin: float

    @property
    def regressed(self) -> bool:
        return self.change.regressed(self.margin)

    @property
    def worse(self) -> list[Pair]:
        return self._flipped_to("fail")

    @property
    def better(self) -> list[Pair]:
        return self._flipped_to("pass")

    @property
    def pass_rates(self) -> list[float]:
        """The old and the new, on the pairs."""
        passed = [[row.decision == "pass" for row in pair] for pair in self.pairs]
        return list(map(float, np.mean(passed, axis=0)))

    def sentence(self) -> str:
        (old, new), change = self.pass_rates, self.change
        if self.regressed:
            verdict = "Regression"
        elif change.value >= 0:
            verdict = "No drop"
        elif change.regressed(margin=0):
            verdict = f"A drop smaller than the margin of {self.margin:.2%}"
        else:
            verdict = "A drop that may be chance"
        return (
            f"{verdict}: the pass rate went from {old:.1%} to {new:.1%} on {len(self.pairs):,} "
            f"paired rows, by {100 * change.value:+.1f} points (90% interval "
            f"{100 * change.low:+.1f} to {100 * change.high:+.1f}). "
            f"{len(self.worse):,} got worse and {len(self.better):,} better."
        )

    def to_dict(self) -> dict[str, Any]:
        value, low, high, p_value = self.change
        return {
            "regressed": self.regressed,
            "paired": len(self.pairs),
            "only_old": self.only_old,
            "only_new": self.only_new,
            **dict(zip(("old_pass_rate", "new_pass_rate"), self.pass_rates, strict=True)),
            "difference": {"value": value, "low": low, "high": high},
            "p_value": p_value,
            "margin": self.margin,
            "worse": [_flip(*pair) for pair in self.worse],
            "better": [_flip(*pair) for pair in self.better],
        }

    def _flipped_to(self, decision: str) -> list[Pair]:
        """The largest change of score first."""
        flipped = [
            (old, new) for old, new in self.pairs if old.decision != new.decision == decision
        ]
        return sorted(flipped, key=lambda pair: -abs(pair[1].score - pair[0].score))


def compare_runs(old: Sequence[GradedRow], new: Sequence[GradedRow], margin: float) -> Comparison:
    matched = pair_rows(old, new)
    pairs = [pair for pair in matched if all(row.decision != "unscored" for row in pair)]
    if not pairs:
        raise InputError(
            "The two files have no scored question in common, so nothing can be compared."
        )
    changes = [(now.decision == "pass") - (then.decision == "pass") for then, now in pairs]
    questions = [
        hash((now.question, now.references)) if now.question else place
        for place, (_, now) in enumerate(pairs)
    ]
    change = paired_change(np.array(changes), np.array(questions))
    return Comparison(pairs, len(old) - len(matched), len(new) - len(matched), change, margin)


def _flip(old: GradedRow, new: GradedRow) -> dict[str, Any]:
    return {
        "id": new.id,
        "question": new.question,
        "references": list(new.references),
        "old_response": old.response,
        "new_response": new.response,
        "old_score": old.score,
        "new_score": new.score,
    }
