"""Models, their scores and their further outputs."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sqlmodel import Session, col, delete, select

from ..errors import InputError
from . import rows, settings
from .records import Model
from .store import Store
from .tables import ModelTable, OutputBlockTable, ScoreBlockTable

Column = NDArray[np.float64]

_Blocks = TypeVar("_Blocks", ScoreBlockTable, OutputBlockTable)
_BLOCK = 4096
_DOUBLE = np.dtype("<f8")


def models(store: Store) -> list[Model]:
    """Every model, in the order in which they were added."""
    with store.session() as session:
        return list(map(_model, session.exec(select(ModelTable).order_by(col(ModelTable.id)))))


def read(store: Store, name: str) -> Column:
    """One score for each row of the workspace, in the model's own units. NaN means none."""
    query = select(ScoreBlockTable.block, ScoreBlockTable.scores).join(ModelTable)
    with store.session() as session:
        return _unpacked(session.exec(query.where(ModelTable.name == name)), rows.count(store))


def read_outputs(store: Store, name: str) -> dict[str, Column]:
    """Each of a model's further outputs, with a value for each row of the workspace, or NaN."""
    query = select(OutputBlockTable).join(ModelTable).where(ModelTable.name == name)
    blocks: dict[str, list[tuple[int, bytes]]] = {}
    with store.session() as session:
        size = rows.count(store)
        for found in session.exec(query.order_by(col(OutputBlockTable.name))):
            blocks.setdefault(found.name, []).append((found.block, found.scores))
    return {output: _unpacked(packed, size) for output, packed in blocks.items()}


def write(
    store: Store,
    model: Model,
    numbers: ArrayLike,
    values: ArrayLike,
    outputs: Mapping[str, ArrayLike] | None = None,
) -> None:
    """Set the scores and outputs of the numbered rows, adding the model if it is new."""
    with store.session(writing=True) as session:
        key = {"model_id": _register(session, model)}
        changed = _write_column(session, ScoreBlockTable, key, numbers, values)
        for name, column in (outputs or {}).items():
            named = {**key, "name": name}
            changed |= _write_column(session, OutputBlockTable, named, numbers, column)
        if changed:
            settings.touch(store, "scores")


def replace(store: Store, model: Model, numbers: ArrayLike, values: ArrayLike) -> bool:
    """Make these a model's only scores, and return whether that dropped its pinned threshold.

    A pin goes with the scores that it was set on, so it stays only if none of them differs.
    """
    with store.writing():
        old = read(store, model.name)
        new = np.full(len(old), np.nan)
        new[np.asarray(numbers, dtype=np.int64)] = values
        same = np.array_equal(old[np.isfinite(old)], new[np.isfinite(old)])
        unpinned = not (same and model in models(store)) and reset(store, model)
        write(store, model, numbers, values)
    return unpinned


def reset(store: Store, model: Model, *, keep_pin: bool = False) -> bool:
    """Drop the scores of the model of this name, and give it this identity.

    It keeps its place among the models. Returns whether a pinned threshold was dropped.
    """
    with store.session(writing=True) as session:
        if stored := _find(session, model.name):
            _delete_columns(session, stored)
        set_identity(store, model)
        return not keep_pin and _unpin(store, model.name)


def set_identity(store: Store, model: Model) -> None:
    with store.session(writing=True) as session:
        if stored := _find(session, model.name):
            stored.identity, stored.distance = model.identity, model.distance
            settings.touch(store, "scores")


def remove(store: Store, name: str) -> None:
    """Forget a model, its scores and its pin. Labels are untouched."""
    with store.session(writing=True) as session:
        if stored := _find(session, name):
            _delete_columns(session, stored)
            session.delete(stored)
            _unpin(store, name)
            settings.touch(store, "scores")


def _unpin(store: Store, name: str) -> bool:
    pins = dict(settings.get(store, "pins", {}))
    if pins.pop(name, None) is None:
        return False
    settings.put(store, "pins", pins)
    return True


def _delete_columns(session: Session, model: ModelTable) -> None:
    session.exec(delete(ScoreBlockTable).where(col(ScoreBlockTable.model_id) == model.id))
    session.exec(delete(OutputBlockTable).where(col(OutputBlockTable.model_id) == model.id))


def _unpacked(blocks: Iterable[tuple[int, bytes]], size: int) -> Column:
    column = np.full(size, np.nan)
    for block, packed in blocks:
        values = np.frombuffer(packed, _DOUBLE)
        column[block * _BLOCK :][: len(values)] = values
    return column


def _write_column(
    session: Session,
    table: type[_Blocks],
    key: Mapping[str, Any],
    numbers: ArrayLike,
    values: ArrayLike,
) -> bool:
    """Merge values into their blocks, and return whether any block changed."""
    numbers, values = np.asarray(numbers, dtype=np.int64), np.asarray(values, dtype=_DOUBLE)
    order = np.argsort(numbers // _BLOCK, kind="stable")
    blocks, starts = np.unique(numbers[order] // _BLOCK, return_index=True)
    query = select(table).filter_by(**key).where(col(table.block).in_(blocks.tolist()))
    stored = {found.block: found for found in session.scalars(query)}
    changed = False
    for block, inside in zip(blocks.tolist(), np.split(order, starts)[1:], strict=True):
        found = stored.get(block) or table(**key, block=block, scores=b"")
        old, offsets = np.frombuffer(found.scores, _DOUBLE), numbers[inside] % _BLOCK
        new = np.full(max(len(old), offsets.max() + 1), np.nan, _DOUBLE)
        new[: len(old)] = old
        new[offsets] = values[inside]
        if (packed := new.tobytes()) != found.scores:
            found.scores, changed = packed, True
            session.add(found)
    return changed


def _find(session: Session, name: str) -> ModelTable | None:
    return session.exec(select(ModelTable).where(ModelTable.name == name)).first()


def _register(session: Session, model: Model) -> int | None:
    if (stored := _find(session, model.name)) is None:
        session.add(stored := ModelTable(**vars(model)))
        session.flush()
    elif _model(stored) != model:
        raise InputError(
            f"The workspace knows {model.name} as {_describe(_model(stored))}, not "
            f"{_describe(model)}. Use another name, or drop the old scores with "
            f"`forget({model.name!r})`."
        )
    return stored.id


def _model(stored: ModelTable) -> Model:
    return Model(stored.name, dict(stored.identity), stored.distance)


def _describe(model: Model) -> str:
    details = ", ".join(f"{name} {value}" for name, value in model.identity.items())
    return f"a {'distance' if model.distance else 'similarity'} ({details})"
