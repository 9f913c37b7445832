"""What a threshold in use today gets wrong, and what switching gains."""

from ..estimation.posterior import CurveSamples, interval
from ..metrics import Counts
from .result import Audit


def audit(curve_samples: CurveSamples, current: float, calibrated: float | None) -> Audit:
    point = curve_samples.curve.at(current)
    wrong = point.confusion
    sentence = (
        f"At {curve_samples.curve.operator} {current:.10g}, {point.false_pass_rate:.0%} of mismatches "
        f"pass ({wrong.passed_mismatches:,.0f} rows) and {point.false_fail_rate:.0%} of matches "
        f"fail ({wrong.failed_matches:,.0f} rows)"
    )
    gain = None
    if calibrated is not None:
        (old, olds), (new, news) = (
            curve_samples.figure(Counts.f, cut) for cut in (current, calibrated)
        )
        gain = interval(new - old, news - olds, curve_samples.confidence)
        sentence += (
            f"; switching to {calibrated:.10g} changes F1 by {100 * gain.value:+.1f} points "
            f"({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"
        )
    return Audit(
        threshold=float(current),
        precision=curve_samples.estimate(Counts.precision, current),
        recall=curve_samples.estimate(Counts.recall, current),
        f1=curve_samples.estimate(Counts.f, current),
        false_pass_rate=curve_samples.estimate(Counts.false_pass_rate, current),
        false_fail_rate=curve_samples.estimate(Counts.false_fail_rate, current),
        point=point,
        f1_gain=gain,
        sentence=sentence + ".",
    )
