"""Models and their scores."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import col, delete, select

from ..errors import InputError
from . import rows, settings
from .records import Model
from .store import Store
from .tables import ModelTable, ScoreBlockTable

_BLOCK = 4096
_DOUBLE = np.dtype("<f8")
_READ_BLOCK = "SELECT scores FROM score_blocks WHERE model_id = ? AND block = ?"
_WRITE_BLOCK = "INSERT OR REPLACE INTO score_blocks (model_id, block, scores) VALUES (?, ?, ?)"


def models(store: Store) -> list[Model]:
    """Every model, in the order in which they were added."""
    query = select(ModelTable.name, ModelTable.identity, ModelTable.distance)
    with store.reading() as connection:
        found = connection.execute(query.order_by(col(ModelTable.id)))
        return [Model(name, dict(identity), distance) for name, identity, distance in found]


def read(store: Store, name: str) -> NDArray[np.float64]:
    """One score for each row of the workspace, in the model's own units. NaN means none."""
    query = select(ScoreBlockTable.block, ScoreBlockTable.scores).join(ModelTable)
    with store.reading() as connection:
        scores = np.full(rows.count(store), np.nan)
        for block, packed in connection.execute(query.where(ModelTable.name == name)):
            values = np.frombuffer(packed, _DOUBLE)
            scores[block * _BLOCK :][: len(values)] = values
    return scores


def write(store: Store, model: Model, numbers: ArrayLike, values: ArrayLike) -> None:
    """Set the scores of the numbered rows, adding the model if it is new."""
    numbers, values = np.asarray(numbers, dtype=np.int64), np.asarray(values, dtype=_DOUBLE)
    with store.writing() as connection:
        model_id = _register(store, model)
        ask, blocks, changed = connection.exec_driver_sql, numbers // _BLOCK, False
        for block in np.unique(blocks).tolist():
            before = ask(_READ_BLOCK, (model_id, block)).scalar() or b""
            old, inside = np.frombuffer(before, _DOUBLE), blocks == block
            offsets = numbers[inside] % _BLOCK
            new = np.full(max(len(old), offsets.max() + 1), np.nan, _DOUBLE)
            new[: len(old)] = old
            new[offsets] = values[inside]
            if (packed := new.tobytes()) != before:
                ask(_WRITE_BLOCK, (model_id, block, packed))
                changed = True
        if changed:
            settings.touch(store, "scores")


def remove(store: Store, name: str) -> None:
    """Forget a model and its scores. Labels are untouched."""
    with store.writing() as connection:
        model_id = connection.scalar(select(ModelTable.id).where(ModelTable.name == name))
        connection.execute(delete(ScoreBlockTable).where(col(ScoreBlockTable.model_id) == model_id))
        connection.execute(delete(ModelTable).where(col(ModelTable.id) == model_id))
        settings.touch(store, "scores")


def _register(store: Store, model: Model) -> int:
    query = select(ModelTable.id, ModelTable.identity, ModelTable.distance)
    with store.writing() as connection:
        connection.execute(insert(ModelTable).values(vars(model)).on_conflict_do_nothing())
        model_id, *known = connection.execute(query.where(ModelTable.name == model.name)).one()
    if (stored := Model(model.name, *known)) != model:
        raise InputError(
            f"The workspace knows {model.name} as {_describe(stored)}, not {_describe(model)}. "
            f"Use another name, or drop the old scores with `cutline forget {model.name}`."
        )
    return int(model_id)


def _describe(model: Model) -> str:
    details = ", ".join(f"{name} {value}" for name, value in model.identity.items())
    return f"a {'distance' if model.distance else 'similarity'} ({details})"
