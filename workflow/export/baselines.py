"""What the calibration rows' scores looked like, so that production can be held against them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..runtime.drift import Sample, baseline
from ..stats.calibration.result import Calibration
from ..stats.pool import Floats, Pool


class Baselines:
    """Describes the pool's uniform subsample, whose rows answer these `questions`."""

    def __init__(self, pool: Pool, result: Calibration, questions: Sequence[int]) -> None:
        self._pool, self._rows = pool, np.flatnonzero(pool.subsample)
        self._questions = np.array(questions, dtype=np.int64)
        self._reweighted = result.objective.prevalence is not None
        self._weights = _production_weights(pool, result)[self._rows]

    def of(self, model: str, cut: float, group: str | None = None) -> dict[str, Any] | None:
        pool = self._pool
        column = [each.name for each in pool.models].index(model)
        sign = -1 if pool.models[column].distance else 1
        closeness = pool.scores[self._rows, column]
        kept = np.isfinite(closeness)
        if group is not None:
            kept &= pool.groups[self._rows] == pool.group_names.index(group)
        if not self._weights[kept].sum():
            return None
        closeness = closeness[kept]
        sample = Sample(sign * closeness, closeness >= sign * cut, self._questions[kept])
        found = baseline(sample, self._weights[kept])
        if self._reweighted:  # The weights are only as sure as the labels behind them.
            labels = max(1, int(pool.counted[self._rows][kept].sum()))
            found = found._replace(effective_rows=min(found.effective_rows, labels))
        return found._asdict()


def _production_weights(pool: Pool, result: Calibration) -> Floats:
    """Weights that give the rows the mix of matches that is expected in production."""
    prevalence = result.objective.prevalence
    if prevalence is None or result.match_chance is None:
        return np.ones(len(pool))
    wanted = prevalence if result.objective.positive == "match" else 1 - prevalence
    matching: Floats = np.where(pool.counted, pool.labels, result.match_chance)
    present = float(np.clip(matching[pool.subsample].mean(), 1e-9, 1 - 1e-9))
    return matching * wanted / present + (1 - matching) * (1 - wanted) / (1 - present)
