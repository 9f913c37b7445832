"""The vector cache. It knows texts only by digest, apart from the rows that hold them.

Reading and writing use plain SQL, since they pass thousands of blobs at a time.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import col, delete, func, select

from .store import Store
from .tables import VectorTable

_SINGLE = np.dtype("<f4")
_PAGE = 900


class Usage(NamedTuple):
    space: str
    vectors: int
    bytes: int


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def read(store: Store, space: str, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
    """The vectors of those texts that have one."""
    found = _find(store, space, texts, "vector")
    return {text: np.frombuffer(packed, _SINGLE) for text, packed in found}


def known(store: Store, space: str, texts: Sequence[str]) -> set[str]:
    return {text for text, _ in _find(store, space, texts, "NULL")}


def write(store: Store, space: str, texts: Sequence[str], vectors: NDArray[np.float32]) -> None:
    """A text keeps its first vector, because a service's answers vary a little."""
    packed = (vector.tobytes() for vector in vectors.astype(_SINGLE, copy=False))
    values = [(space, digest(text), vector) for text, vector in zip(texts, packed, strict=True)]
    with store.writing() as connection:
        insert = "INSERT OR IGNORE INTO vectors (space, digest, vector) VALUES (?, ?, ?)"
        connection.exec_driver_sql(insert, values)


def usage(store: Store) -> list[Usage]:
    space, size = col(VectorTable.space), func.length(VectorTable.vector)
    with store.session() as session:
        counts = session.exec(select(space, func.count()).group_by(space)).all()
        return [
            Usage(
                name,
                count,
                count * session.exec(select(size).where(space == name).limit(1)).one(),
            )
            for name, count in counts
        ]


def clear(store: Store, space: str | None = None) -> None:
    """Drop one space's vectors, or all. Scores stay."""
    where = [] if space is None else [col(VectorTable.space) == space]
    with store.session(writing=True) as session:
        session.exec(delete(VectorTable).where(*where))


def _find(store: Store, space: str, texts: Sequence[str], column: str) -> Iterator[tuple[str, Any]]:
    with store.reading() as connection:
        for start in range(0, len(texts), _PAGE):
            page = {digest(text): text for text in texts[start : start + _PAGE]}
            marks = ",".join("?" * len(page))
            query = f"SELECT digest, {column} FROM vectors WHERE space = ? AND digest IN ({marks})"
            for key, value in connection.exec_driver_sql(query, (space, *page)):
                yield page[key], value
