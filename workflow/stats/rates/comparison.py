"""Whether one system is better than another, by a test that may be looked at after every batch."""

from collections.abc import Iterator

import numpy as np

from ..pool import Floats, Ints
from .contrasts import Pairing, pair
from .estimator import Total, critical_value
from .forecast import first_settled, shrinkage
from .rates import caveats, graded
from .result import MARGIN, ComparisonVerdict, Rate, SystemComparison
from .sample import Sample

_MIXTURE_LABELS = 15
"""Tunes the confidence sequence, which is then tightest at about 100 labels."""


def compare_systems(
    sample: Sample,
    a: str,
    b: str,
    confidence: float,
    margin: float = MARGIN,
    passes: Floats | None = None,
) -> SystemComparison:
    """B against A, without the rows that flipped. `passes` is a grader's verdict on each row."""
    pool = sample.pool
    pairing = pair(pool, a, b)
    total = Total(sample, pairing.coefficients)
    questions, differing = (
        len(np.unique(pool.question_ids[rows]))
        for rows in (pairing.a | pairing.b, pairing.coefficients != 0)
    )
    luck = _question_error(total, pairing, questions)
    z = critical_value(confidence)
    below, above = np.hypot(total.sampling_error(z), z * luck) + total.unknowable
    file_low, file_high = total.file_interval(z)
    before, after = (graded(pool, side, passes) for side in (pairing.a, pairing.b))
    difference = Rate(
        value=total.value,
        low=float(max(total.value - below, file_low - z * luck, -1)),
        high=float(min(total.value + above, file_high + z * luck, 1)),
        file_low=file_low,
        file_high=file_high,
        rows=round(float(pool.weights[pairing.coefficients != 0].sum())),
        labels=total.labels,
        grader=None if before is None or after is None else after - before,
    )
    verdict, needed = _decide(total, luck, confidence, margin) if differing else ("same", 0)
    return SystemComparison(
        a=a,
        b=b,
        difference=difference,
        verdict=verdict,
        margin=margin,
        confidence=confidence,
        paired=pairing.paired,
        questions=questions,
        differing=differing,
        settled=not needed,
        labels_needed=needed,
        sentence=_sentence(a, b, difference, verdict, needed, confidence, margin),
        notes=(*_pairing_notes(pairing), *caveats(total)),
    )


def _question_error(total: Total, pairing: Pairing, questions: int) -> float:
    """The standard error of the difference from one set of questions to the next.

    One flip each way is added, so that seeing none is not certainty (Bonett and Price 2012).
    """
    expected = total.sample.expected
    if pairing.paired:
        mean = total.coefficients @ expected
        variance = total.question_variance(0.0) - mean**2 / (questions + 2)
    else:
        centres = np.where(pairing.a, expected[pairing.a].mean(), expected[pairing.b].mean())
        variance = total.question_variance(centres)
    return float(np.sqrt(max(variance, 0) + 2 / (questions + 2) ** 2))


def _decide(
    total: Total, question_error: float, confidence: float, margin: float
) -> tuple[ComparisonVerdict, int]:
    """The verdict, and about how many more labels would bring one or show that none will come."""
    # The questions' luck is the same at every look. It gets half of the risk.
    luck = critical_value((1 + confidence) / 2) * question_error
    z = float(_sequential_z(total, np.zeros(1, dtype=np.int64), confidence)[0])
    below, above = np.hypot(total.sampling_error(z), luck) + total.unknowable
    low = max(total.value - below, total.limits[0] - luck)
    high = min(total.value + above, total.limits[1] + luck)
    if -margin < low and high < margin:
        return "same", 0
    if low > 0 or high < 0:
        return "better" if low > 0 else "worse", 0

    more, below, above = shrinkage(total, z)
    below, above = (_sequential_z(total, more, confidence) / z * side for side in (below, above))
    lows, highs = total.value - np.hypot(below, luck), total.value + np.hypot(above, luck)
    decided = (more > 0) & ((lows > 0) | (highs < 0) | ((-margin < lows) & (highs < margin)))
    # With every label, a verdict still needs a difference beyond the luck or inside the margin.
    least, most = total.value - below, total.value + above
    nearest = np.maximum(np.maximum(least, -most), 0)
    hopeless = (np.maximum(-least, most) <= luck) & (nearest + luck >= margin)
    futile = hopeless | (below + above <= luck / 2)
    return "undecided", first_settled(more, decided | futile)


def _sequential_z(total: Total, more: Ints, confidence: float) -> Floats:
    """The normal-mixture boundary (Robbins 1970), now or after `more` labels.

    Time is the information in a sample without replacement, which grows as the rows run out.
    """
    sample = total.sample
    drawn = np.count_nonzero(total.involved & sample.known & (sample.represented != 0))
    labels, left = np.maximum(drawn + more, 1), np.maximum(total.left - more, 1)
    time = labels * (1 + labels / left) / _MIXTURE_LABELS
    return np.asarray(np.sqrt((1 + 1 / time) * np.log((1 + time) / (1 - confidence) ** 2)))


def _pairing_notes(pairing: Pairing) -> Iterator[str]:
    if not pairing.paired:
        yield "The two share few questions, so the questions may be what differs."
    elif pairing.left_out:
        yield f"Rows left out, since only one of the two has their question: {pairing.left_out:,}."


def _sentence(
    a: str,
    b: str,
    difference: Rate,
    verdict: ComparisonVerdict,
    needed: int,
    confidence: float,
    margin: float,
) -> str:
    if not difference.rows:
        return f"{b} is the same as {a}: all their answers are identical."
    figure = (
        f"{100 * difference.value:+.1f} points ({confidence:.0%} interval "
        f"{100 * difference.low:+.1f} to {100 * difference.high:+.1f})"
    )
    if verdict == "same":
        return f"{b} is the same as {a}, to within {100 * margin:g} points: {figure}."
    if verdict != "undecided":
        return f"{b} is {verdict} than {a}: {figure}."
    if not difference.labels and needed:
        return f"Undecided: no answer on which {a} and {b} differ has a label yet."
    opening = f"Undecided: {b} against {a} is {figure}."
    if difference.low > 0 or difference.high < 0:
        opening += " A verdict needs more, since it has to hold however often you look."
    if needed:
        return f"{opening} About {needed:,} more labels should settle it."
    return f"{opening} More labels will not settle it: that would take more questions."
