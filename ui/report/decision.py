"""Whether to approve the recommended grader, and why: the first thing that the report says."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...workflow.labelling.agreement import Agreement
from ...workflow.stats.calibration.result import Calibration, ModelResult
from ..text import count

_FREQUENT = 0.2
"""A kind of mistake that is made more often than this is a reservation, whatever the objective."""
_POSSIBLY_FREQUENT = 1 / 3
"""So is one whose interval reaches past this."""


class Decision(NamedTuple):
    tone: Literal["good", "wait", "bad"]
    headline: str
    reasons: list[str]


def decide(result: Calibration, agreement: Agreement) -> Decision:
    """A plain approval needs a settled threshold against which there is no reservation."""
    best = result.models.get(result.recommended or "")
    if best is None:
        headline = "Do not approve a threshold from this report."
        return Decision("bad", headline, [result.recommendation])
    if best.verdict == "weak":
        why = ["It agrees poorly with the labellers, and more labels would change little."]
        advice = [best.advice] if best.advice else []
        return Decision("bad", "Weak: do not approve.", [*why, *_frequent_mistakes(best), *advice])
    if best.trivial:
        return Decision("bad", "Do not approve.", ["It gives every response the same decision."])
    if best.verdict == "no_signal":
        why = ["Its score tells right from wrong hardly better than chance."]
        return Decision("bad", "Do not approve.", why)

    reservations = list(_reservations(result, best, agreement))
    if best.verdict == "needs_labels" and not best.pinned:
        more = count(best.labels_needed or 0, "more label")
        step = f"That should take about {more}." if best.labels_needed else best.advice or ""
        why = [f"The threshold is not settled. {step}"]
        return Decision("wait", "Do not approve yet.", [*why, *reservations])
    if reservations:
        return Decision("wait", "Approve only if you accept its limits.", reservations)
    settled = "Its target is certified" if best.guarantee else "More labels would change little"
    assert best.accuracy
    agrees = f"it decides about {100 * best.accuracy.value:.0f} in 100 responses as people would"
    return Decision("good", "Approve.", [f"{settled}, and {agrees}."])


def caveats(result: Calibration) -> list[str]:
    """The result's notes, less those that are about a model which is not the recommended one."""
    names = tuple(f"{name} " for name in result.models)
    return [
        note
        for note in result.notes
        if (result.recommended or "") in note
        or not note.removeprefix("The figures of ").startswith(names)
    ]


def _reservations(result: Calibration, best: ModelResult, agreement: Agreement) -> Iterator[str]:
    if best.pinned:
        yield "The threshold was set by hand, and no guarantee comes with it."
    yield from _frequent_mistakes(best)
    if best.guarantee and best.labels_needed:
        yield (
            f"The target is certified, but about {count(best.labels_needed, 'more label')} "
            "would likely loosen the threshold."
        )
    if not result.by_group and (unfair := sum(group.unfair for group in best.groups.values())):
        yield f"It misjudges the pass rate of {unfair:,} of the {len(best.groups):,} groups."
    if agreement.limiting:
        yield (
            f"The labellers disagree on {agreement.disagreements:,} of the {agreement.rows:,} "
            "responses that several of them labelled."
        )


def _frequent_mistakes(best: ModelResult) -> Iterator[str]:
    for rate, mistake in (
        (best.false_pass_rate, "wrong answers would still pass"),
        (best.false_fail_rate, "right answers would fail"),
    ):
        if rate and rate.value > _FREQUENT:
            yield f"{100 * rate.value:.0f} in 100 {mistake}."
        elif rate and rate.high > _POSSIBLY_FREQUENT:
            yield f"The labels cannot rule out that {100 * rate.high:.0f} in 100 {mistake}."
