"""Setting the objective, drawing rows to label and calibrating thresholds."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...db import batches, calibrations, labels, rows, settings
from ...db.records import Row
from ...errors import InputError
from ..common.arguments import number, text, whole_number
from ..common.progress import Progress, silent
from ..stats.objective import Objective
from ..stats.pool import Pool
from .base import WorkspaceBase

if TYPE_CHECKING:
    from ..stats.calibration.result import Calibration
    from ..stats.calibration.scales import Scale
    from ..stats.risk_control.proof.fixed_sample_test import ScoreRecord
    from ..stats.simulation.replay import Simulation
    from .status import Status

BATCH_SIZE = 25
_UNCHANGED: Any = object()


class Calibrating(WorkspaceBase):
    def set_objective(
        self,
        spec: str,
        *,
        positive: str = "match",
        confidence: float = 0.9,
        prevalence: float | None = None,
        model: str | None = None,
    ) -> Objective:
        """Replace the objective.

        Args:
            spec: `macro-f1`, `f1`, `f:BETA`, `cost:false-pass=RATIO` or `cost:false-fail=RATIO`;
                the guaranteed `false-pass:RATE`, `precision:RATE` or `recall:RATE`; or `rates` or
                `compare:A,B`, which spend the labels on those questions.
            positive: `match` or `mismatch`: what precision, recall, F and `prevalence` refer to.
            confidence: For intervals and guarantees.
            prevalence: The positive class's share in production, if the file's is not it.
            model: The one model to spend labels on.
        """
        objective = Objective.parse(
            spec, positive=positive, confidence=confidence, prevalence=prevalence, model=model
        )
        if objective.model is not None:
            self._check_model(objective.model)
        if objective.compared and rows.count(self.store):
            from ..stats.rates.contrasts import check_compared

            known = [name for name in dict.fromkeys(rows.groups(self.store)) if name is not None]
            check_compared(known, *objective.compared)
        settings.put(self.store, "objective", objective.to_dict())
        return objective

    def adjust_objective(
        self,
        *,
        spec: str = _UNCHANGED,
        positive: str = _UNCHANGED,
        confidence: float = _UNCHANGED,
        prevalence: float | None = _UNCHANGED,
        model: str | None = _UNCHANGED,
    ) -> Objective:
        """Change the given arguments of `set_objective`, and keep the rest."""
        given: dict[str, Any] = {
            "spec": spec,
            "positive": positive,
            "confidence": confidence,
            "prevalence": prevalence,
            "model": model,
        }
        changes = {name: value for name, value in given.items() if value is not _UNCHANGED}
        with self.store.writing():
            return self.set_objective(**self.objective.to_dict() | changes)

    def sample(self, n: int = BATCH_SIZE, *, seed: int = 0) -> list[Row]:
        """Draw the next `n` rows to label, or all that are left. A seed repeats its draw."""
        from ..stats.sampling.draw import draw

        n, seed = whole_number("The size of a batch", n, 1), whole_number("The seed", seed)
        if seed >= 2**63:
            raise InputError(f"The seed must be under 2**63, not {seed}.")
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
        """Counts of rows, scores and labels, and the next step."""
        from .status import status

        with self.store.reading():
            return status(self.store, self.objective, self.stored_result())

    def calibrate(
        self,
        *,
        at: float | None = None,
        model: str | None = None,
        by_group: bool = False,
        prevalence: float | None = None,
    ) -> "Calibration":
        """Each model's threshold, figures and verdict, and the model to use.

        Args:
            at: A threshold in use today, to audit.
            model: The model that `at` is for. By default, those that it can be meant for.
            by_group: Give each group a cut of its own.
            prevalence: Overrides the objective's, for this call.
        """
        from ..stats.calibration.calibrate import calibrate
        from ..stats.rates.summary import summarise_systems

        at = None if at is None else number("The threshold to audit", at)
        if model is not None:
            if at is None:
                raise InputError("`model=` says whose threshold `at=` is, so give that too.")
            self._check_model(text("The model", model))
        with self._statistics:
            with self.store.reading():
                state, objective, pins = self.inputs(), self.objective, self.pins
                size, labelled = rows.count(self.store), sum(labels.tally(self.store)[:2])
            if prevalence is not None:
                objective = Objective.parse(**{**objective.to_dict(), "prevalence": prevalence})
                prevalence = objective.prevalence
            options = [[at, model] if model else at, bool(by_group) or None, prevalence]
            inputs = state if options == [None] * 3 else state + json.dumps(options)
            if self._latest and self._latest[0] == inputs:
                return self._latest[1]
            self._latest = None  # Its curves can be large.
            pool, _ = self._scored_pool()
            if by_group and not pool.group_names:
                raise InputError("The rows have no groups. Import them with `group=`.")
            result = calibrate(
                pool,
                objective,
                at=at,
                at_model=model,
                by_group=bool(by_group),
                pins=pins,
                scales=self._scales(),
                tested=self._record_tested_scores(pool, objective),
            )
            systems = summarise_systems(pool, objective)
            settled = result.settled if objective.question == "threshold" else systems.settled
            result = replace(result, rows=size, labels=labelled, systems=systems, settled=settled)
            if self.inputs() == state:
                self._latest = inputs, result
                with suppress(InputError):  # A read-only workspace can still be calibrated.
                    calibrations.record(self.store, inputs, result.to_dict())
            return result

    def simulate(
        self, *, budget: int = 200, batches: int = 4, seeds: int = 20, progress: Progress = silent
    ) -> "Simulation":
        """Replay a fully labelled workspace as if it had no labels, and change nothing in it.

        Args:
            budget: The labels to spend in each replay.
            batches: How many batches to spend them in.
            seeds: How many replays to average.
            progress: Called with a task, the work done and its total.
        """
        from ..stats.simulation.replay import simulate

        return simulate(
            self._scored_pool()[0],
            self.objective,
            budget=whole_number("The budget", budget, 1),
            batches=whole_number("The number of batches", batches, 1),
            seeds=whole_number("The number of seeds", seeds, 1),
            progress=progress,
        )

    def pin(self, model: str, threshold: float | None) -> None:
        """Use a threshold of one's own choosing for a model, or with None the calibrated one."""
        threshold = None if threshold is None else number("A threshold", threshold)
        with self.store.writing():
            self._check_model(text("The model", model))
            pins = {**self.pins, model: threshold}
            settings.put(self.store, "pins", {k: v for k, v in pins.items() if v is not None})

    def _scales(self) -> dict[str, "Scale"]:
        from ..scorers.registry import spec_of
        from ..stats.calibration.scales import Scale

        specs = {model.name: spec_of(model.identity) for model in self.models()}
        return {
            name: Scale(spec.traits.lowest, spec.traits.highest, spec.describe_cut)
            for name, spec in specs.items()
        }

    def _record_tested_scores(self, pool: Pool, objective: Objective) -> tuple["ScoreRecord", ...]:
        """All the scores that have been seen beside imported labels, the pool's among them."""
        from ..stats.risk_control.proof.fixed_sample_test import ScoreRecord, with_new_scores

        def stored() -> tuple[ScoreRecord, ...]:
            return tuple(ScoreRecord(*it) for it in settings.get(self.store, "tested_scores", []))

        before = stored()
        tested = with_new_scores(pool, objective, before)
        if tested != before:
            with suppress(InputError), self.store.writing():  # The workspace may be read-only.
                tested = with_new_scores(pool, objective, stored())
                settings.put(self.store, "tested_scores", tested)
        return tested
