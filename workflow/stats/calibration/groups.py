"""How a cut treats each group, and a cut for each."""

import numpy as np

from ..estimation.posterior import PosteriorSamples
from ..label_model.design_matrix import main_groups
from ..metrics import Counts
from ..pool import Ints
from .result import GroupResult

_UNFAIR = 0.15
"""How far outside the interval of its match rate a group's pass rate has to be."""


def group_results(
    posterior: PosteriorSamples, model: int, rows: Ints, threshold: float, own_cuts: bool
) -> dict[str, GroupResult]:
    """Groups share one model of the labels, so a small one leans on the others."""
    pool, results = posterior.pool, {}
    for group in main_groups(pool):
        members = rows[pool.groups[rows] == group]
        if not len(members):
            continue
        curve = posterior.curve(model, members)
        cut = threshold
        if own_cuts and curve.passed_matches[-1] and curve.passed_mismatches[-1]:
            cut = float(curve.thresholds[curve.counts.best(posterior.objective)])
        curve_samples = posterior.curve_samples(model, members, curve, [cut])
        match_rate, pass_rate = (
            curve_samples.estimate(Counts.match_rate, cut),
            curve.at(cut).pass_rate,
        )
        results[pool.group_names[group]] = GroupResult(
            rows=round(float(pool.weights[members].sum())),
            labels=int(np.count_nonzero(pool.counted[members])),
            threshold=cut,
            pass_rate=pass_rate,
            match_rate=match_rate,
            precision=curve_samples.estimate(Counts.precision, cut),
            recall=curve_samples.estimate(Counts.recall, cut),
            f1=curve_samples.estimate(Counts.f, cut),
            false_pass_rate=curve_samples.estimate(Counts.false_pass_rate, cut),
            unfair=not match_rate.low - _UNFAIR <= pass_rate <= match_rate.high + _UNFAIR,
        )
    return results
