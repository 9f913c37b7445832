"""Storing imported scores, so that a model's scores are always on one scale."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...db import rows, scores, settings
from ...db.records import Model
from ...db.store import Store
from ...errors import InputError
from ..stats.pool import Bools, Floats
from .columns import Columns

_RESERVED = ("blend", "cascade")
_AT_ONCE = 2**15
_ROUNDING = 1e-6
"""The relative change that a trip through single precision or a spreadsheet may make."""
_MOST_CORRECTIONS = 5


@dataclass(frozen=True)
class Rescored:
    """A model whose scores were replaced as a whole."""

    model: str
    dropped: int
    """Earlier scores of rows for which the import gave none."""
    unpinned: bool


def check_names(store: Store, columns: Columns) -> None:
    """Refuse the names of Cutline's own models, unless an imported one already has that name."""
    known = {model.name for model in scores.models(store)}
    for name in (*columns.scores, *columns.distances):
        if name in _RESERVED and name not in known:
            raise InputError(
                f"{name} is the name of a model that Cutline fits. Import the column under "
                f"another name, as in my-{name}={name}."
            )


class ReadyScores:
    """Gathers the scores of all the files of one import, and then stores each model's."""

    def __init__(self, store: Store, columns: Columns) -> None:
        self._store, self._distances = store, columns.distances
        self._new: dict[str, Floats] = {}

    def add(self, name: str, column: str, by_row: Floats) -> int:
        """Take a file's scores, with NaN for none. Returns how many differ from stored ones."""
        if name in self._new:
            earlier = self._new[name]
            shared = by_row[: len(earlier)]
            np.copyto(shared, earlier, where=np.isnan(shared))
        before = self._new.get(name)
        self._new[name] = by_row
        settings.put(self._store, f"column:{name}", column)
        old = scores.read(self._store, name)
        counted = 0 if before is None else _differing(old[: len(before)], before).sum()
        return max(int(_differing(old, by_row).sum() - counted), 0)

    def write(self) -> Iterator[Rescored]:
        """Other values for scored rows are a new scale, and replace all that the model had."""
        size = rows.count(self._store)
        for name, given in self._new.items():
            model = Model(name, {"kind": "imported"}, name in self._distances)
            scores.write(self._store, model, [], [])  # This refuses another kind of model's name.
            old = scores.read(self._store, name)
            new = np.pad(given, (0, size - len(given)), constant_values=np.nan)
            differing, numbers = _differing(old, new), np.flatnonzero(~np.isnan(new))
            if differing.any() and not _is_correction(old, new[differing]):
                unpinned = scores.replace(self._store, model, numbers, new[numbers])
                yield Rescored(name, int(np.sum(np.isnan(new) & ~np.isnan(old))), unpinned)
                continue
            changed = numbers[(differing | np.isnan(old))[numbers]]
            for part in np.array_split(changed, 1 + len(changed) // _AT_ONCE):
                scores.write(self._store, model, part, new[part])


def _differing(old: Floats, new: Floats) -> Bools:
    return np.abs(old - new) > _ROUNDING * np.abs(old)  # False wherever either is NaN.


def _is_correction(old: Floats, changed: Floats) -> bool:
    """Whether only a handful of scores change, to values that the old scale has room for."""
    few = len(changed) <= min(_MOST_CORRECTIONS, int(np.count_nonzero(~np.isnan(old))) // 10)
    low, high = np.nanmin(old, initial=0.0), np.nanmax(old, initial=1.0)
    return bool(few and np.all((low <= changed) & (changed <= high)))
