"""Whether one system is better than another, by a test that may be looked at after every batch."""

from collections.abc import Iterator

import numpy as np

from ..pool import Bools, Floats, Ints
from .contrasts import Pairing, pair
from .estimator import Total, critical_value
from .forecast import first_settled, narrowing
from .rates import caveats, graded
from .result import MARGIN, ComparisonVerdict, Rate, SystemComparison
from .sample import Sample

_DECIDED: tuple[ComparisonVerdict, ...] = ("same", "better", "worse")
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
    rows = np.flatnonzero(pairing.coefficients)
    total = Total(sample, rows, pairing.coefficients[rows])
    compared = pairing.a | pairing.b
    questions = len(np.unique(pool.question_ids[compared]))
    differing = len(np.unique(total.row_questions))
    # As in McNemar's test, the variance is that of level systems. One flip each way is added, so
    # that seeing none is not certainty (Bonett and Price 2012).
    centre = float(sample.expected[compared].mean())
    luck = float(np.sqrt(total.question_variance(centre) + 2 / (questions + 2) ** 2))
    z = critical_value(confidence)
    before, after = (graded(pool, np.flatnonzero(s), passes) for s in (pairing.a, pairing.b))
    unseen = z * luck * (1 - pairing.seen) ** 0.5
    ends = np.clip([total.interval(z, (reach, reach)) for reach in (z * luck, unseen)], -1, 1)
    low, high, file_low, file_high = ends.ravel().tolist()
    difference = Rate(
        value=total.value,
        low=low,
        high=high,
        file_low=file_low,
        file_high=file_high,
        rows=round(float(pool.weights[rows].sum())),
        labels=total.labels,
        grader=None if before is None or after is None else after - before,
    )
    verdict: ComparisonVerdict
    identical = not differing and pairing.seen == 1
    verdict, needed = ("same", 0) if identical else _decide(total, luck, confidence, margin)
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


def _decide(
    total: Total, question_error: float, confidence: float, margin: float
) -> tuple[ComparisonVerdict, int]:
    """The verdict, and about how many more labels would bring one or show that none will come."""
    risk = 1 - confidence
    # A false `better` may come from the luck of the questions, of the sample or of both, so the
    # first gets a part of the risk. A false `same` can only err on one side.
    luck = critical_value(1 - risk / (4 if total.sampled else 2)) * question_error
    luck_of_same = critical_value(confidence) * question_error

    def verdicts(below: Floats, above: Floats, slack: Floats) -> tuple[Bools, Bools, Bools]:
        """Whether B is the same, better and worse, given how far the estimate may be out."""

        def interval(questions: float) -> tuple[Floats, Floats]:
            low = total.value - np.hypot(below, questions) - slack[0]
            high = total.value + np.hypot(above, questions) + slack[1]
            least, most = total.limits
            return np.maximum(low, least - questions), np.minimum(high, most + questions)

        (low, high), (same_low, same_high) = interval(luck), interval(luck_of_same)
        return (-margin < same_low) & (same_high < margin), low > 0, high < 0

    z = float(_sequential_z(total, 0, risk))
    below, above = np.array(total.sampling_error(z))
    now = verdicts(below, above, np.array(total.unknowable))
    for verdict, holds in zip(_DECIDED, now, strict=True):
        if holds:
            return verdict, 0

    more, below, above = narrowing(total, z)
    below, above = (_sequential_z(total, more, risk) / z * side for side in (below, above))
    decided = np.any(verdicts(below, above, np.zeros(2)), axis=0) & (more > 0)
    # With every label, a verdict still needs a difference beyond the luck or inside the margin.
    least, most = total.value - below, total.value + above
    nearest = np.maximum(np.maximum(least, -most), 0)
    hopeless = (np.maximum(-least, most) <= luck) & (nearest + luck_of_same >= margin)
    return "undecided", first_settled(more, decided | hopeless | (below + above <= luck / 2))


def _sequential_z(total: Total, more: Ints | int, risk: float) -> Floats:
    """The normal-mixture boundary (Robbins 1970), after `more` labels.

    Time is the information in a sample without replacement, which grows as the rows run out.
    """
    labels, left = np.maximum(total.sampled + more, 1), np.maximum(total.left - more, 1)
    time = labels * (1 + labels / left) / _MIXTURE_LABELS
    return np.asarray(np.sqrt((1 + 1 / time) * np.log((1 + time) / risk**2)))


def _pairing_notes(pairing: Pairing) -> Iterator[str]:
    if not pairing.paired:
        yield "The two share few questions, so the questions may be what differs."
    elif pairing.seen < 1:
        yield "The file is large, so a random sample of its questions is compared."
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
    if verdict == "same" and not difference.rows:
        return f"{b} is the same as {a}: their answers are identical."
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
