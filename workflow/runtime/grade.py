"""One response's decision, with the reason in words."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..scorers.protocol import Item, Spec

ESCALATED = "escalated"
"""The output that is 1 where a grader consulted its costly model."""


class Grade(NamedTuple):
    passed: bool
    score: float
    threshold: float
    """The one that applied: the group's own, where it has one."""
    reason: str
    outputs: dict[str, float]
    """The scorer's further numbers, such as `escalated`."""

    def __bool__(self) -> bool:
        return self.passed


def reason_for(
    grade: Grade, item: "Item", model: str, spec: "Spec", operator: str, detail: str | None
) -> str:
    """`detail` is the scorer's own account of the score, if it gives one."""
    side = {">=": "below", "<=": "above"}[operator]
    relation = "meets" if grade.passed else f"is {side}"
    # Rounding must not make a failing score look equal to its threshold.
    close = f"{grade.score:.4g}" == f"{grade.threshold:.4g}"
    score, cut = (repr(each) if close else f"{each:.4g}" for each in (grade.score, grade.threshold))
    sentences = [f"The score of {model}, {score}, {relation} the threshold {cut}."]
    if not item.response.strip():
        sentences.append("The response is blank.")
    elif not item.cleaned().response.strip():
        sentences.append("The response holds only reasoning, and no answer.")
    elif detail:
        sentences.append(detail)
    elif meaning := spec.describe_cut(grade.threshold):
        sentences.append(f"A response passes if it {meaning}.")
    else:
        sentences.append(f"The score {spec.traits.meaning}.")
    if grade.outputs.get(ESCALATED) == 1 and not detail:
        sentences.append("The row was escalated to the costly model.")
    return " ".join(sentences)
