"""Setting the objective, drawing rows to label and calibrating thresholds."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...db import batches, calibrations, labels, rows, settings
from ...db.records import Row
from ...errors import InputError
from ..stats.objective import Objective
from .base import WorkspaceBase

if TYPE_CHECKING:
    from ..stats.calibration.result import Calibration
    from ..stats.simulation.replay import Simulation
    from .status import Status

BATCH_SIZE = 25


class Calibrating(WorkspaceBase):
    def set_objective(self, spec: str, **options: Any) -> Objective:
        """Replace the objective. `options` are `positive`, `confidence`, `prevalence`, `model`."""
        objective = Objective.parse(spec, **options)
        if objective.model is not None:
            self._check_model(objective.model)
        settings.put(self.store, "objective", objective.to_dict())
        return objective

    def adjust_objective(self, **changes: Any) -> Objective:
        """Change the named parts of the objective, `spec` among them, and keep the rest."""
        with self.store.writing():
            parts: dict[str, Any] = {**self.objective.to_dict(), **changes}
            return self.set_objective(**parts)

    def sample(self, n: int = BATCH_SIZE, *, seed: int = 0) -> list[Row]:
        """Draw the next rows to label. Fewer come back when fewer are left to ask about."""
        from ..stats.sampling.draw import draw

        if n < 1 or not 0 <= seed < 2**63:
            raise InputError("A batch needs at least one row, and a seed that is not negative.")
        while True:
            pool, revision = self._scored_pool()
            batch = draw(pool, self.objective, n, seed)
            asked = pool.numbers[batch.rows[pool.askable[batch.rows]]].tolist()
            with self.store.writing():
                latest = settings.revision(self.store)
                if (latest.rows, latest.batches) != (revision.rows, revision.batches):
                    continue  # Another process got in first, and may have drawn the same rows.
                if len(batch.rows):
                    batches.add(
                        self.store,
                        "drawn",
                        pool.numbers[batch.rows].tolist(),
                        batch.probabilities.tolist(),
                        horizon=rows.count(self.store),
                        asked=set(asked),
                        seed=seed,
                        plan=batch.plan,
                    )
            return list(self.rows(asked))

    def waiting(self) -> list[Row]:
        """Drawn rows that nobody has answered on, in the order of asking."""
        return list(self.rows(batches.waiting(self.store)))

    def asked(self) -> list[Row]:
        """Every row that was ever drawn for a person to label, in the order of asking."""
        return list(self.rows(batches.asked(self.store)))

    def status(self) -> "Status":
        from .status import status

        with self.store.reading():
            return status(self.store, self.objective, self.stored_result())

    def calibrate(
        self, *, at: float | None = None, by_group: bool = False, prevalence: float | None = None
    ) -> "Calibration":
        """Each model's threshold and figures.

        `at` audits a threshold that is in use today. `prevalence` overrides the objective's.
        """
        from ..stats.calibration.calibrate import calibrate

        if at is not None and not np.isfinite(at):
            raise InputError(f"A threshold must be a finite number, not {at}.")
        with self._statistics:
            with self.store.reading():
                state, objective, pins = self.inputs(), self.objective, self.pins
                size, labelled = rows.count(self.store), sum(labels.tally(self.store)[:2])
            if prevalence is not None:
                objective = Objective.parse(**{**objective.to_dict(), "prevalence": prevalence})
            options = [at, by_group or None, prevalence]
            inputs = state if options == [None] * 3 else state + json.dumps(options)
            if self._latest and self._latest[0] == inputs:
                return self._latest[1]
            self._latest = None  # Its curves can be large.
            pool, _ = self._scored_pool()
            if by_group and not pool.group_names:
                raise InputError("The rows have no groups. Import them with --group COLUMN.")
            result = calibrate(pool, objective, at=at, by_group=by_group, pins=pins)
            result = replace(result, rows=size, labels=labelled)
            if self.inputs() == state:
                self._latest = inputs, result
                with suppress(InputError):  # A read-only workspace can still be calibrated.
                    calibrations.record(self.store, inputs, result.to_dict())
            return result

    def simulate(self, **options: Any) -> "Simulation":
        """Replay a fully labelled workspace as if it had no labels, and change nothing in it.

        `options` are `budget`, `batches`, `seeds` and `progress`.
        """
        from ..stats.simulation.replay import simulate

        return simulate(self._scored_pool()[0], self.objective, **options)

    def pin(self, model: str, threshold: float | None) -> None:
        """Use a threshold of one's own choosing for a model, or with None the calibrated one."""
        if threshold is not None and not np.isfinite(threshold):
            raise InputError(f"A threshold must be a finite number, not {threshold}.")
        with self.store.writing():
            self._check_model(model)
            pins = {**self.pins, model: threshold}
            settings.put(self.store, "pins", {k: v for k, v in pins.items() if v is not None})
