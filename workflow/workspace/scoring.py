"""Scoring a workspace's rows."""

from typing import TYPE_CHECKING, Any

from ...db import scores
from ..common.progress import Progress, silent
from .calibrating import Calibrating

if TYPE_CHECKING:
    from ..scoring.run import Scored, ScoringPlan


class Scoring(Calibrating):
    def plan_scoring(self, *models: str, **options: Any) -> "ScoringPlan":
        """What `score` would do and cost. With no model named, it picks the free defaults."""
        from ..scoring.run import plan

        return plan(self.store, models, **options)

    def score(
        self, *models: str, yes: bool = False, progress: Progress = silent, **options: Any
    ) -> "Scored":
        """Score the rows that lack a score. A paid model needs `yes`, which accepts its cost."""
        from ..scoring.run import run

        return run(self.store, self.plan_scoring(*models, **options), yes, progress)

    def forget(self, model: str) -> None:
        """Drop a model's scores. The labels stay."""
        with self.store.writing():
            self._check_model(model)
            self.pin(model, None)
            if self.objective.model == model:
                self.adjust_objective(model=None)
            scores.remove(self.store, model)
