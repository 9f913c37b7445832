"""A fully labelled pool, as the labeller and the judge of a replay."""

from dataclasses import replace

import numpy as np

from ....errors import InputError
from ..blend.columns import with_fitted_models
from ..curve import trace
from ..objective import Objective
from ..pool import UNDECIDED, UNLABELLED, Batch, Ints, Pool


class Truth:
    def __init__(self, pool: Pool, objective: Objective) -> None:
        self.pool, self.objective = pool, objective
        self._blended = any(model.fitted for model in pool.models)
        usable = (pool.labels >= 0) & (pool.weights > 0)
        self.curves = {}
        for model, scores in zip(pool.models, pool.scores.T, strict=True):
            rows = usable & ~np.isnan(scores)
            labels = pool.labels[rows].astype(float)
            if labels.any() and not labels.all():
                self.curves[model.name] = trace(
                    scores[rows], labels, pool.weights[rows], objective, model.distance
                )
        if not self.curves:
            raise InputError("A replay needs scored rows labelled both match and mismatch.")

    def hidden(self) -> Pool:
        """The pool before anyone was asked."""
        hidden = replace(self.pool, labels=np.full(len(self.pool), UNLABELLED), batches=())
        return self._refitted(hidden)

    def answer(self, pool: Pool, batch: Batch) -> Pool:
        """`pool` once the batch is labelled. A label serves every row with the same texts."""
        answers = np.full(pool.text_ids.max() + 1, UNLABELLED)
        given = self.pool.labels[batch.rows[::-1]]  # of several copies, the first is asked
        answers[pool.text_ids[batch.rows[::-1]]] = np.where(given < 0, UNDECIDED, given)
        labels = np.where(pool.labels == UNLABELLED, answers[pool.text_ids], pool.labels)
        return self._refitted(replace(pool, labels=labels, batches=(*pool.batches, batch)))

    def of(self, labelled: Pool) -> "Truth":
        """The truth about the models of a replayed pool, whose blend is fitted on its labels."""
        if not self._blended:
            return self
        return Truth(replace(labelled, labels=self.pool.labels, batches=()), self.objective)

    def _refitted(self, pool: Pool) -> Pool:
        return with_fitted_models(pool, self.objective) if self._blended else pool

    def regret(self, name: str, threshold: float | None) -> float:
        """The points that a threshold loses against the best one. None passes everything.

        A cut that misses a precision or recall target loses all that there was to gain.
        """
        curve, objective = self.curves[name], self.objective
        merit = curve.counts.merit(objective)
        if objective.guaranteed:
            merit = merit * curve.counts.meets(objective)
        return 100 * float(merit.max() - merit[-1 if threshold is None else curve.index(threshold)])

    def read_off(self, model: int, rows: Ints) -> float | None:
        """The best point of the plain curve of `rows`, as is common practice."""
        pool = self.pool
        rows = rows[(pool.labels[rows] >= 0) & ~np.isnan(pool.scores[rows, model])]
        labels = pool.labels[rows].astype(float)
        if labels.all() or not labels.any():
            return None
        distance = pool.models[model].distance
        curve = trace(
            pool.scores[rows, model], labels, np.ones(len(rows)), self.objective, distance
        )
        return float(curve.thresholds[curve.counts.best(self.objective)])
