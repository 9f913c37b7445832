"""Signs that a grader's calibration does not hold for some new answers, which need no labels."""

from collections.abc import Iterator, Sequence
from statistics import median

from ..scorers.answer import final_answer
from .comparison import Comparison
from .drift_report import ModelFindings
from .intake import Intake
from .pairing import GradedRow

_FEWEST_ROWS = 20
_SHARE = 0.2
"""How much of a run must be unusual before that says something about the run."""
_LENGTH_RATIO = 2


def doubts(
    intake: Intake, found: ModelFindings, rows: Sequence[GradedRow], comparison: Comparison | None
) -> Iterator[str]:
    """A sentence for each reason not to trust the deciding model on these rows."""
    if found.weak:
        yield "It is weak: it agreed poorly with the labellers."
    if intake.lacks_questions:
        yield "It was calibrated with the questions, and this file has none."
    if any(drift and drift.unexplained for drift in (found.drift, *found.groups.values())):
        yield "The new scores are unlike those of any mix of the answers that it was fitted on."
    if intake.has_texts and (usual := intake.thresholds.provenance.get("response_lengths")):
        # A blank answer is wrong whatever the grader.
        lengths = [length for length in map(_length, rows) if length]
        odd = sum(not usual[0] <= length <= usual[1] for length in lengths)
        if odd >= max(_FEWEST_ROWS, _SHARE * len(rows)):
            yield f"{odd / len(rows):.0%} of the answers are longer or shorter than it has seen."
    if comparison:
        yield from _another_style(comparison)


def _another_style(comparison: Comparison) -> Iterator[str]:
    """A grader's bias depends on how wordy the answers are, and then does not cancel in a pair."""
    changed = [(_length(a), _length(b)) for a, b in comparison.pairs if a.response != b.response]
    changed = list(filter(all, changed))
    if len(changed) >= max(_FEWEST_ROWS, _SHARE * len(comparison.pairs)):
        old, new = (median(lengths) for lengths in zip(*changed, strict=True))
        if max(old, new) >= _LENGTH_RATIO * min(old, new):
            yield (
                f"The answers went from about {old:,.0f} to {new:,.0f} characters, and a grader "
                "may favour one style."
            )


def _length(row: GradedRow) -> int:
    return len(final_answer(row.response).strip())
