"""Data frames and records in memory, read as a file's rows are.

Each library is recognised by its public methods, so none has to be installed.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np

from ...errors import InputError
from .records import Record, Run, Table

_PAGE = 2048
_PLAIN = {str, int, float, bool, type(None)}

_Page = Mapping[Any, Any]
"""Some rows' values, by column."""


class Frame:
    """A pandas, Polars or Arrow frame, a Hugging Face data set, columns by name, or records."""

    name = "the data"

    def __init__(self, data: Any) -> None:
        if isinstance(data, str | PathLike):
            raise InputError(f"{str(data)!r} is a path, not rows. Read it with `import_file()`.")
        if type(data).__name__ == "LazyFrame":
            data = data.collect()
        if isinstance(data, bytes) or not (
            isinstance(data, Iterable) or hasattr(data, "to_batches")
        ):
            raise InputError(f"Rows come as a data frame or records, not as {type(data).__name__}.")
        self._data = data

    def table(self) -> Table:
        data = self._data
        if hasattr(data, "iloc") and hasattr(data, "columns"):
            named = [name for name in data.index.names if name and name not in data.columns]
            data = data.reset_index(named) if named else data
            return _of_columns("pandas", data.columns, _pandas_pages(data))
        if hasattr(data, "iter_slices"):
            slices = data.iter_slices(_PAGE)
            return _of_columns("Polars", data.columns, (s.to_dict(as_series=False) for s in slices))
        if hasattr(data, "to_batches"):
            batches = (batch.to_pydict() for batch in data.to_batches(_PAGE))
            return _of_columns("Arrow", data.column_names, batches)
        if _is_data_set(data):
            pages = data.with_format(None).iter(_PAGE)
            return _of_columns("Hugging Face", data.column_names or (), pages)
        if isinstance(data, Mapping):
            _check_columns(data)
            return _of_columns("columns", data, [{name: list(data[name]) for name in data}])
        return Table("records", "record", _numbered(_record_pages(iter(data))))


def _is_data_set(data: Any) -> bool:
    return hasattr(data, "with_format") and hasattr(data, "iter")


def _check_columns(data: Mapping[Any, Any]) -> None:
    if data and all(map(_is_data_set, data.values())):
        raise InputError(f"Choose one split of the data set: {', '.join(map(str, data))}.")
    columns = data.values()
    if any(isinstance(c, str | Mapping) or not hasattr(c, "__len__") for c in columns):
        raise InputError("A dict must hold a list for each column. Put a lone record in a list.")
    if len(set(map(len, columns))) > 1:
        raise InputError("The columns are not all of one length.")


def _pandas_pages(frame: Any) -> Iterator[_Page]:
    step = 16 * _PAGE  # Each slice has a fixed cost.
    for start in range(0, len(frame), step):
        columns = frame.iloc[start : start + step].items()
        yield {name: c.to_numpy(object, na_value=None).tolist() for name, c in columns}


def _of_columns(format: str, names: Iterable[Any], pages: Iterable[_Page]) -> Table:
    def records() -> Iterator[list[Record]]:
        for page in pages:
            keys = list(map(str, page))
            rows = zip(*map(_plain_column, page.values()), strict=True)
            while found := [dict(zip(keys, row)) for row in islice(rows, _PAGE)]:  # noqa: B905
                yield found

    header = list(map(str, names))
    if twice := [name for name in header if header.count(name) > 1]:
        raise InputError(f"The data has several columns named {twice[0]}; rename one.")
    return Table(format, "row", _numbered(records()))


def _record_pages(records: Iterator[Any]) -> Iterator[list[Any]]:
    while page := list(islice(records, _PAGE)):
        plain = set(map(type, page)) == {dict} and set(map(type, chain(*page))) == {str}
        if plain and set(map(type, chain.from_iterable(map(dict.values, page)))) <= _PLAIN:
            yield page
        else:
            yield list(map(plain_value, page))


def _numbered(pages: Iterable[list[Any]]) -> Iterator[Run]:
    start = 1
    for page in pages:
        yield Run(range(start, start + len(page)), page)
        start += len(page)


def _plain_column(values: Sequence[Any]) -> Sequence[Any]:
    return values if set(map(type, values)) <= _PLAIN else list(map(plain_value, values))


def plain_value(value: Any) -> Any:
    """The value in the types of JSON, as far as it has a form there."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, np.ndarray | np.generic):
        found = value.tolist()
        return found if isinstance(found, np.generic) else plain_value(found)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif convert := getattr(value, "_asdict", None) or getattr(value, "model_dump", None):
        value = convert()
    if isinstance(value, Mapping):
        return {str(key): plain_value(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return list(map(plain_value, value)) if isinstance(value, list | tuple) else value
