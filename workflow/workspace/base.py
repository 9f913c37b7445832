"""What every part of `Workspace` builds on: the file, its rows and its settings."""

import json
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ... import __version__
from ...db import calibrations, rows, scores, settings
from ...db.records import Model, Row
from ...db.store import Store
from ...errors import InputError
from ..common.arguments import file_path
from ..common.location import locate
from ..stats.objective import DEFAULT_OBJECTIVE, Objective
from ..stats.pool import Floats, Pool

if TYPE_CHECKING:
    from ..dataset.loading import PoolLoader
    from ..stats.calibration.result import Calibration

File = str | PathLike[str]


class WorkspaceBase:
    def __init__(self, path: File | None = None) -> None:
        self.path = locate(None if path is None else file_path("A workspace", path))
        self.store = Store(self.path)
        self._statistics = threading.RLock()
        self._latest: tuple[str, Calibration] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    def rows(self, numbers: Sequence[int] | None = None) -> Iterator[Row]:
        return rows.stream(self.store, numbers)

    def models(self) -> list[Model]:
        return scores.models(self.store)

    def model_scores(self) -> dict[str, Floats]:
        """Every model's score for every row, in the model's own units. NaN means none."""
        with self.store.reading():
            return {model.name: scores.read(self.store, model.name) for model in self.models()}

    def model_sources(self) -> dict[str, dict[str, Any]]:
        """How production gets each model's scores: its `identity`, `fingerprint` and `column`."""
        from ..scoring.cache import fingerprint_of

        store, models = self.store, self.models()
        columns = [settings.get(store, f"column:{model.name}", None) for model in models]
        return {
            model.name: {
                "identity": model.identity,
                "fingerprint": fingerprint_of(store, model.name),
                # A column name that several models came under does not say whose scores it holds.
                "column": column if columns.count(column) == 1 else None,
            }
            for model, column in zip(models, columns, strict=True)
        }

    @property
    def objective(self) -> Objective:
        return Objective.parse(**settings.get(self.store, "objective", {"spec": DEFAULT_OBJECTIVE}))

    @property
    def objective_chosen(self) -> bool:
        """Whether the objective is the user's choice rather than the default."""
        return settings.get(self.store, "objective") is not None

    @property
    def pins(self) -> dict[str, float]:
        return dict(settings.get(self.store, "pins", {}))

    def inputs(self) -> str:
        """A text that changes whenever a calibration would."""
        with self.store.reading():
            state = settings.revision(self.store), self.objective.to_dict(), self.pins
        return json.dumps([__version__, *state])

    def stored_result(self) -> dict[str, Any] | None:
        """What `calibrate().to_dict()` last gave, unless anything has changed since."""
        with self.store.reading():
            return calibrations.find(self.store, self.inputs())

    def pool(self) -> Pool:
        """The rows, scores and labels as the statistics see them."""
        with self._statistics:
            return self._loader.load()[0]

    @cached_property
    def _loader(self) -> "PoolLoader":
        from ..dataset.loading import PoolLoader

        return PoolLoader(self.store)

    def _scored_pool(self) -> tuple[Pool, settings.Revision]:
        if not rows.count(self.store):
            raise InputError("The workspace has no rows. Start with `import_file(FILE)`.")
        with self._statistics:
            pool, revision = self._loader.load()
        if not np.isfinite(pool.scores).any():
            raise InputError("No row has a score. Run `score()`, or import with `scores=`.")
        return pool, revision

    def _check_model(self, name: str) -> None:
        known = [model.name for model in self.models()]
        if name not in known:
            raise InputError(f"There is no model {name!r}. Known: {', '.join(known) or 'none'}.")
