"""What every part of `Workspace` builds on: the file, its rows and its settings."""

import json
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import index
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ...db import calibrations, rows, scores, settings
from ...db.records import Model, Row
from ...db.store import Store
from ...errors import InputError
from ...version import __version__
from ..common.arguments import file_path
from ..common.location import locate
from ..stats.blend import BLEND, CASCADE
from ..stats.objective import DEFAULT_OBJECTIVE, Objective
from ..stats.pool import Floats, Pool

if TYPE_CHECKING:
    from ..dataset.loading import PoolLoader
    from ..stats.blend.columns import Fitted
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
        """Every row in the order of import, or those at the given places in it, from 0."""
        if numbers is not None:
            try:
                places = np.array(list(map(index, numbers)), dtype=np.int64)
            except (TypeError, OverflowError):
                raise InputError(f"Rows go by a list of numbers, not {numbers!r:.60}.") from None
            if len(beyond := places[(places < 0) | (places >= rows.count(self.store))]):
                raise InputError(f"There is no row number {beyond[0]}.")
        return rows.stream(self.store, numbers)

    def models(self) -> list[Model]:
        """The models that have stored scores. The blend and the cascade are fitted instead."""
        return scores.models(self.store)

    def model_scores(self) -> dict[str, Floats]:
        """Every model's score for every row, in the model's own units. NaN means none.

        Of a huge file, the blend and the cascade score only the rows that the figures rest on.
        """
        from ..dataset.fitted_models import fitted_scores

        fitted = self._fitted()[0]
        with self.store.reading():
            stored = {model.name: scores.read(self.store, model.name) for model in self.models()}
            return stored | fitted_scores(fitted, stored, rows.count(self.store))

    def model_sources(self) -> dict[str, dict[str, Any]]:
        """How production gets each model's scores: its `identity`, `fingerprint` and `column`.

        The blend and the cascade also have `columns`, for those of their parts that were imported.
        """
        from ..dataset.fitted_models import sources

        return sources(self.store, self._fitted()[0])

    @property
    def blend_choice(self) -> tuple[str, ...]:
        """The models named to `set_blend`. With none, the blend uses the free ones."""
        return tuple(self._existing(settings.get(self.store, "blend", [])))

    @property
    def cascade_choice(self) -> str | None:
        """The model named to `set_cascade`."""
        return next(iter(self._existing([settings.get(self.store, "cascade")])), None)

    @property
    def objective(self) -> Objective:
        """What the thresholds should achieve."""
        return Objective.parse(**settings.get(self.store, "objective", {"spec": DEFAULT_OBJECTIVE}))

    @property
    def objective_chosen(self) -> bool:
        """Whether the objective is the user's choice rather than the default."""
        return settings.get(self.store, "objective") is not None

    @property
    def pins(self) -> dict[str, float]:
        """The thresholds that the user has chosen, by model."""
        return dict(settings.get(self.store, "pins", {}))

    def inputs(self) -> str:
        """A text that changes whenever a calibration would."""
        with self.store.reading():
            state = settings.revision(self.store), self.objective.to_dict(), self.pins
            return json.dumps([__version__, *state, self.blend_choice, self.cascade_choice])

    def stored_result(self) -> dict[str, Any] | None:
        """What `calibrate().to_dict()` last gave, unless anything has changed since."""
        with self.store.reading():
            return calibrations.find(self.store, self.inputs())

    def pool(self) -> Pool:
        """The rows, scores and labels as the statistics see them."""
        return self._fitted()[0].pool

    @cached_property
    def _loader(self) -> "PoolLoader":
        from ..dataset.loading import PoolLoader

        return PoolLoader(self.store)

    def _fitted(self) -> tuple["Fitted", settings.Revision]:
        from ..stats.blend.columns import fit_models

        with self._statistics:
            pool, revision = self._loader.load()
        return fit_models(pool, self.objective, self.cascade_choice), revision

    def _scored_pool(self) -> tuple[Pool, settings.Revision]:
        if not rows.count(self.store):
            raise InputError("The workspace has no rows. Start with `import_file(FILE)`.")
        fitted, revision = self._fitted()
        if not np.isfinite(fitted.pool.scores).any():
            raise InputError("No row has a score. Run `score()`, or import with `scores=`.")
        return fitted.pool, revision

    def _check_model(self, name: str) -> None:
        known = [model.name for model in self.models()]
        if name in (BLEND, CASCADE) and name not in known:
            known = [model.name for model in self.pool().models]
        if name not in known:
            raise InputError(f"There is no model {name!r}. Known: {', '.join(known) or 'none'}.")

    def _existing(self, names: list[str]) -> list[str]:
        """Less the models that have been forgotten since they were named."""
        known = {model.name for model in self.models()} if any(names) else set()
        return [name for name in names if name in known]
