"""The review band: scores between two thresholds go to a person."""

import numpy as np

from ..estimation.estimate import interval
from ..estimation.posterior import CurveSamples
from ..metrics import Counts, share
from ..pool import Floats, Ints
from .result import ReviewBand

ERROR_RATES = (0.05, 0.1, 0.2)
"""The band keeps to the lowest of these at which it can decide a worthwhile share of rows."""
_WORTHWHILE = 0.2


def review_band(curve_samples: CurveSamples, threshold: float) -> ReviewBand | None:
    """The narrowest band around `threshold` outside which few decisions are wrong."""
    middle = curve_samples.column(threshold)
    passes, fails = (
        pairs.ravel() for pairs in np.mgrid[: middle + 1, middle : len(curve_samples.cuts)]
    )
    automated, errors = _decide(curve_samples.expected, passes, fails)
    for allowed in ERROR_RATES:
        best = int(np.argmax(np.where(errors <= allowed, automated, 0)))
        if errors[best] <= allowed and automated[best] >= _WORTHWHILE:
            _, posterior = _decide(curve_samples.future, passes[[best]], fails[[best]])
            pass_at, fail_at = (
                threshold
                if end == middle
                else curve_samples.curve.thresholds[curve_samples.cuts[end]]
                for end in (passes[best], fails[best])
            )
            error_rate = interval(errors[best], posterior[:, 0], curve_samples.confidence)
            return ReviewBand(float(pass_at), float(fail_at), float(automated[best]), error_rate)
    return None


def _decide(counts: Counts, passes: Ints, fails: Ints) -> tuple[Floats, Floats]:
    """For each pair of cuts, the share of rows decided and the share of those that is wrong."""
    passed = counts.matches + counts.mismatches
    decided = passed[..., passes] + counts.rows - passed[..., fails]
    wrong = counts.mismatches[..., passes] + counts.all_matches - counts.matches[..., fails]
    return share(decided, counts.rows), share(wrong, decided)
