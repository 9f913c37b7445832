"""What the calibration rows' scores looked like, so that production can be held against them."""

from typing import Any

import numpy as np

from ..runtime.drift import Sample, baseline
from ..stats.calibration.result import Calibration
from ..stats.pool import Floats, Pool


class Baselines:
    """Describes each model's scores on the rows that its figures rest on."""

    def __init__(self, pool: Pool, result: Calibration) -> None:
        self._pool, self._reweighted = pool, result.objective.prevalence is not None
        chance = result.match_chance
        self._matching = None if chance is None else np.where(pool.counted, pool.labels, chance)
        self._weights = self._production_weights(result)

    def of(self, model: str, cut: float, group: str | None = None) -> dict[str, Any] | None:
        """Of all rows, of one group's, or for the group "", of the rows that are in none."""
        pool = self._pool
        column = [each.name for each in pool.models].index(model)
        sign = -1 if pool.models[column].distance else 1
        weights = pool.population(column).weights * self._weights
        if group is not None:
            weights = weights * (pool.groups == (pool.group_names.index(group) if group else -1))
        if not len(rows := np.flatnonzero(weights)):
            return None
        closeness = pool.scores[rows, column]
        sample = Sample(sign * closeness, closeness >= sign * cut, pool.question_ids[rows])
        matching = None if self._matching is None else self._matching[rows]
        found = baseline(sample, weights[rows], matching)
        if self._reweighted:  # The weights are only as sure as the labels behind them.
            labels = max(1, int(pool.counted[rows].sum()))
            found = found._replace(effective_rows=min(found.effective_rows, labels))
        return found._asdict()

    def _production_weights(self, result: Calibration) -> Floats:
        """Weights that give the rows the mix of matches that is expected in production."""
        prevalence, matching = result.objective.prevalence, self._matching
        if prevalence is None or matching is None:
            return np.ones(len(self._pool))
        wanted = prevalence if result.objective.positive == "match" else 1 - prevalence
        present = float(np.clip(np.average(matching, weights=self._pool.weights), 1e-9, 1 - 1e-9))
        weights: Floats = matching * wanted / present + (1 - matching) * (1 - wanted) / (
            1 - present
        )
        return weights
