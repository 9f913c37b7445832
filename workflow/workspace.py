"""`Workspace` joins the steps. The command line, the app and Python programs all call it."""

import json
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .. import __version__
from ..db import batches, calibrations, labels, rows, scores, settings
from ..db.records import Model, Row
from ..db.store import Store
from ..errors import InputError
from . import answers
from .location import locate
from .objective import Objective
from .pool import Pool
from .progress import Progress, silent

if TYPE_CHECKING:
    from .calibration.result import Calibration
    from .export.exporting import Exported
    from .labelling.pulling import Pulled
    from .labelling.pushing import Pushed
    from .loading import PoolLoader
    from .reading.outcome import Imported, LabelsImported
    from .scoring.run import Scored, ScoringPlan
    from .simulation.replay import Simulation
    from .status import Status

File = str | PathLike[str]

BATCH_SIZE = 25


class Workspace:
    """One SQLite file of rows, scores and labels, made if it does not exist.

    Methods may be called from several threads, and other processes may use the same file.
    Each step's code is imported when it is first needed, which keeps start-up short.
    """

    def __init__(self, path: File | None = None) -> None:
        self.path = locate(path)
        self.store = Store(self.path)
        self._statistics = threading.RLock()
        self._latest: tuple[str, Calibration] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    # Import and score

    def import_file(
        self, *paths: File, max_rows: int | None = None, progress: Progress = silent, **columns: Any
    ) -> "Imported":
        """Read rows, all or none. `columns` are the fields of `reading.columns.Columns`."""
        from .reading.columns import Columns
        from .reading.importing import import_files

        return import_files(self.store, paths, Columns(**columns), max_rows, progress)

    def plan_scoring(self, *models: str, **options: Any) -> "ScoringPlan":
        """What `score` would do and cost. With no model named, it picks the free defaults."""
        from .scoring.run import plan

        return plan(self.store, models, **options)

    def score(
        self, *models: str, yes: bool = False, progress: Progress = silent, **options: Any
    ) -> "Scored":
        """Score the rows that lack a score. A paid model needs `yes`, which accepts its cost."""
        from .scoring.run import run

        return run(self.store, self.plan_scoring(*models, **options), yes, progress)

    def models(self) -> list[Model]:
        return scores.models(self.store)

    def forget(self, model: str) -> None:
        """Drop a model's scores. The labels stay."""
        with self.store.writing():
            self._check_model(model)
            self.pin(model, None)
            if self.objective.model == model:
                self.adjust_objective(model=None)
            scores.remove(self.store, model)

    def rows(self, numbers: Sequence[int] | None = None) -> Iterator[Row]:
        return rows.stream(self.store, numbers)

    # Sample

    @property
    def objective(self) -> Objective:
        return Objective.parse(**settings.get(self.store, "objective", {"spec": "f1"}))

    @property
    def objective_chosen(self) -> bool:
        """Whether the objective is the user's choice rather than the default."""
        return settings.get(self.store, "objective") is not None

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
        from .sampling.draw import draw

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

    # Label

    def waiting(self) -> list[Row]:
        """Drawn rows that nobody has answered on, in the order of asking."""
        return list(self.rows(batches.waiting(self.store)))

    def add_labels(
        self,
        given: Mapping[Any, answers.Given],
        *,
        who: str | None = None,
        source: str = "api",
        seconds: float | None = None,
        final: bool = False,
    ) -> int:
        """Record answers by row id, all or none, and return how many changed anything.

        An answer is True (match), False, or one of `match`, `mismatch`, `unsure`, `skipped` and
        `withdrawn`. `final` settles a dispute whatever the majority says.
        """
        with self.store.writing():
            votes = answers.votes(self.store, given, who, source, seconds, final)
            return labels.add(self.store, votes)

    def import_labels(
        self, path: File, *, id: str | None = None, label: str | None = None, random: bool = False
    ) -> "LabelsImported":
        """Read a table of labels or a Label Studio export. `random` declares a uniform sample."""
        from .reading.label_files import import_labels

        return import_labels(self.store, path, id, label, random)

    def push(self, *, overlap: float = 0.0, progress: Progress = silent) -> "Pushed":
        """Send waiting rows to Label Studio, a share `overlap` of them to two people."""
        from .labelling.pushing import push

        return push(self.store, overlap, progress)

    def pull(self) -> "Pulled":
        """Fetch new, edited and deleted annotations from Label Studio."""
        from .labelling.pulling import pull

        return pull(self.store)

    # Calibrate and export

    def status(self) -> "Status":
        from .status import status

        with self.store.reading():
            return status(self.store, self.objective, self.stored_result())

    def pool(self) -> Pool:
        """The rows, scores and labels as the statistics see them."""
        with self._statistics:
            return self._loader.load()[0]

    def calibrate(
        self, *, at: float | None = None, by_group: bool = False, prevalence: float | None = None
    ) -> "Calibration":
        """Each model's threshold and figures.

        `at` audits a threshold that is in use today. `prevalence` overrides the objective's.
        """
        from .calibration.calibrate import calibrate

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
        from .simulation.replay import simulate

        return simulate(self._scored_pool()[0], self.objective, **options)

    def stored_result(self) -> dict[str, Any] | None:
        """What `calibrate().to_dict()` last gave, unless anything has changed since."""
        with self.store.reading():
            return calibrations.find(self.store, self.inputs())

    def inputs(self) -> str:
        """A text that changes whenever a calibration would."""
        with self.store.reading():
            state = settings.revision(self.store), self.objective.to_dict(), self.pins
        return json.dumps([__version__, *state])

    @property
    def pins(self) -> dict[str, float]:
        return dict(settings.get(self.store, "pins", {}))

    def pin(self, model: str, threshold: float | None) -> None:
        """Use a threshold of one's own choosing for a model, or with None the calibrated one."""
        if threshold is not None and not np.isfinite(threshold):
            raise InputError(f"A threshold must be a finite number, not {threshold}.")
        with self.store.writing():
            self._check_model(model)
            pins = {**self.pins, model: threshold}
            settings.put(self.store, "pins", {k: v for k, v in pins.items() if v is not None})

    def export(
        self, path: File | None = None, *, format: str = "json", **options: Any
    ) -> "Exported":
        """Render the current thresholds, and replace the file at `path` with them if given."""
        from .export.exporting import export

        return export(self, path, format, **options)

    def export_labels(self, format: str = "csv") -> Iterable[str]:
        """The labelled rows with their texts and weights, as pieces of text to write out."""
        from .export.labelled import export_labels

        return export_labels(self, format)

    @cached_property
    def _loader(self) -> "PoolLoader":
        from .loading import PoolLoader

        return PoolLoader(self.store)

    def _scored_pool(self) -> tuple[Pool, settings.Revision]:
        if not rows.count(self.store):
            raise InputError("The workspace has no rows. Start with `cutline import FILE`.")
        with self._statistics:
            pool, revision = self._loader.load()
        if not np.isfinite(pool.scores).any():
            raise InputError("No row has a score. Run `cutline score`, or import with --score.")
        return pool, revision

    def _check_model(self, name: str) -> None:
        known = [model.name for model in self.models()]
        if name not in known:
            raise InputError(f"There is no model {name!r}. Known: {', '.join(known) or 'none'}.")
