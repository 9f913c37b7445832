"""What a threshold in use today gets wrong, and what switching gains."""

from ...common.wording import digits
from ..estimation.estimate import Estimate, interval
from ..estimation.posterior import CurveSamples, Metric
from ..metrics import Counts
from ..objective import Objective
from .result import Audit


def audit(
    samples: CurveSamples, current: float, calibrated: float | None, objective: Objective
) -> Audit:
    """`samples` must have been counted at both thresholds."""

    def gain(metric: Metric) -> Estimate | None:
        if calibrated is None:
            return None
        (old, olds), (new, news) = (samples.figure(metric, cut) for cut in (current, calibrated))
        return interval(new - old, news - olds, samples.confidence)

    point = samples.curve.at(current)
    wrong = point.confusion
    sentence = (
        f"At {samples.curve.operator} {digits(current)}, {point.false_pass_rate:.0%} of mismatches "
        f"pass ({wrong.passed_mismatches:,.0f} rows) and {point.false_fail_rate:.0%} of matches "
        f"fail ({wrong.failed_matches:,.0f} rows)"
    )
    f1_gain, macro_f1_gain = gain(Counts.f), gain(Counts.macro_f1)
    name, shown = ("macro-F1", macro_f1_gain) if objective.kind == "macro-f1" else ("F1", f1_gain)
    if calibrated is not None and shown:
        sentence += (
            f"; switching to {digits(calibrated)} changes {name} by {100 * shown.value:+.1f} "
            f"points ({100 * shown.low:+.1f} to {100 * shown.high:+.1f})"
        )
    return Audit(
        threshold=float(current),
        precision=samples.estimate(Counts.precision, current),
        recall=samples.estimate(Counts.recall, current),
        f1=samples.estimate(Counts.f, current),
        false_pass_rate=samples.estimate(Counts.false_pass_rate, current),
        false_fail_rate=samples.estimate(Counts.false_fail_rate, current),
        point=point,
        f1_gain=f1_gain,
        sentence=sentence + ".",
        macro_f1_gain=macro_f1_gain,
    )
