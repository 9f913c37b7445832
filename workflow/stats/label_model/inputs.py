"""Each score on common scales, so that one prior serves every model and file."""

from statistics import NormalDist

import numpy as np

from ..pool import Bools, Floats, Ints, Pool

_LEVELS = np.array([NormalDist().cdf(z) for z in np.linspace(-3.6, 3.6, 97)])
_DONORS = 8
_FEWEST_DONORS = 20


def score_scales(scores: Floats, reference: Ints) -> Floats:
    """(n, 3). The rank, the normal score and the value, standardised on the `reference` rows.

    Ranks suit a score whose units mean little, normal scores one whose positives are all in a
    tail, and values one that leaves a gap between the classes. NaN stays NaN.
    """
    known = np.sort(scores[reference][~np.isnan(scores[reference])])
    if not len(known):
        return np.full((len(scores), 3), np.nan, dtype=np.float32)
    steps = np.unique(known[[0, -1, *(_LEVELS * len(known)).astype(int)]])
    ends = np.searchsorted(known, steps) + np.searchsorted(known, steps, "right")
    shares = ends / (2 * len(known))
    normal = [NormalDist().inv_cdf(share) for share in shares]
    trimmed = np.clip(known, *np.quantile(known, [0.005, 0.995]))
    values = (scores - trimmed.mean()) / (trimmed.std() or known.std() or 1.0)
    tails = np.maximum(np.abs(values) - 3, 0)  # Compressed, so that outliers keep their order.
    values = np.clip(values, -3, 3) + np.sign(values) * np.minimum(3 * np.log1p(tails / 3), 6)
    scales = np.column_stack(
        [
            np.interp(scores, steps, (shares - 0.5) * 12**0.5),
            np.interp(scores, steps, normal),
            values,
        ]
    )
    scales[np.isnan(scores)] = np.nan
    return scales.astype(np.float32)


def further_inputs(pool: Pool, reference: Ints) -> Floats:
    """(n, k). The blend's inputs other than scores and `Pool.features`, standardised or NaN."""
    names = {model.name for model in pool.models}
    columns = [np.zeros((len(pool), 0), dtype=np.float32)]
    for name, values in pool.blend_inputs.items():
        known = values[reference][~np.isnan(values[reference])].astype(float)
        if name not in names and not name.startswith("words/") and len(known) and np.ptp(known):
            scaled = ((values - known.mean()) / max(known.std(), 0.2)).clip(-4, 4)
            columns.append(scaled.astype(np.float32)[:, None])
    return np.hstack(columns)


def impute(values: Floats, predictors: Floats, labelled: Bools) -> Floats:
    """Fill the NaN rows of `values` (n, k) from a ridge regression on `predictors` (n, p).

    A labelled row gets the prediction, which leaves the label model's slopes unbiased. Other rows
    also get the residual of a similar row (local residual draws: Schenker and Taylor 1996), so
    that they vary as much as the labelled rows do.
    """
    missing = np.isnan(values[:, 0])
    donors = np.flatnonzero(~missing)
    if len(donors) < _FEWEST_DONORS or not missing.any():
        return np.nan_to_num(values)
    centred = predictors - predictors[donors].mean(axis=0)
    known, mean = centred[donors].astype(float), values[donors].mean(axis=0)
    slopes = np.linalg.solve(known.T @ known + 5 * np.eye(known.shape[1]), known.T @ values[donors])
    predicted = mean + centred @ slopes.astype(np.float32)
    donors = donors[np.argsort(predicted[donors, 0], kind="stable")]
    place = np.searchsorted(predicted[donors, 0], predicted[:, 0])
    place = place.clip(_DONORS, len(donors) - _DONORS)
    nearby = donors[place + np.random.default_rng(0).integers(-_DONORS, _DONORS, len(place))]
    observed = 1 - missing[labelled].mean() if labelled.any() else 1.0
    noise = (values - predicted)[nearby] * (~labelled[:, None] * np.float32(observed**0.5))
    return np.where(missing[:, None], predicted + noise, values)
