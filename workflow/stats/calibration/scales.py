"""What is known of a score's scale, and so which models a given number can be a threshold for."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ..pool import Pool


class Scale(NamedTuple):
    """By default, that of an imported score, of which only the values are known."""

    lowest: float = -np.inf
    highest: float = np.inf
    describe: Callable[[float], str | None] = lambda threshold: None
    """Completes "A response passes if it ...", where words say more than the number."""


def meant_for(number: float, pool: Pool, scales: Mapping[str, Scale]) -> list[str]:
    """The models for which `number` is likeliest to be a threshold in use today."""
    fits = {
        model.name: _fit(number, pool, index, scales.get(model.name, Scale()))
        for index, model in enumerate(pool.models)
    }
    best = max(fits.values(), default=0)
    return [name for name, fit in fits.items() if fit == best and fit]


def _fit(number: float, pool: Pool, index: int, scale: Scale) -> int:
    """From 0, for a number that cannot be the model's threshold, to 3 for a likely one."""
    model = pool.models[index]
    scores = pool.scores[~np.isnan(pool.scores[:, index]), index] * (-1 if model.distance else 1)
    if model.fitted or not len(scores):
        return 0
    observed = scores.min(), scores.max()
    bounded = np.isfinite([scale.lowest, scale.highest]).all()
    lowest, highest = (scale.lowest, scale.highest) if bounded else observed
    if not lowest <= number <= highest:
        # An imported cosine may never have come near the threshold that is used on it.
        return int(max(-lowest, highest) <= 1 and 0 <= number <= 1)
    # Any cut of a yes-or-no score is the same cut, and lexical scores are scored unasked.
    return 2 if np.isin(scores, observed).all() or not model.expense else 3
