"""Opening a workspace file, and transactions on it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from ..errors import InputError
from . import schema

_BUSY_SECONDS = 120
_FAILURES = {
    sqlite3.SQLITE_NOTADB: "is not a Cutline workspace",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a copy",
    sqlite3.SQLITE_FULL: "was left unchanged because the disk is full",
    sqlite3.SQLITE_IOERR: "was left unchanged because the disk failed or is full",
    sqlite3.SQLITE_READONLY: "cannot be changed because it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; it may have moved, or its folder be read-only",
    sqlite3.SQLITE_BUSY: "is busy with another command; try again when that has finished",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """One SQLite file, safe to share among threads and processes.

    It keeps SQLite's rollback journal rather than a write-ahead log, so that the one file is
    the whole workspace after every commit and can be read in a read-only folder. The price is
    that readers and a committing writer wait for each other: keep transactions short, and
    never hold one across a network call.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        self._open = threading.local()
        self._uri, self._mode = path.resolve().as_uri(), "rwc"
        with self.reading() as connection:
            current = schema.is_current(connection, path)
        if not current:
            with self.writing() as connection:
                schema.upgrade(connection)
        self._mode = "rw"  # A file that is moved is not made anew.

    def reading(self) -> AbstractContextManager[Connection]:
        """A consistent view. Inside another transaction of this thread, it joins that one."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing. Nested blocks commit with the outermost, which must be writing too."""
        return self._transaction("BEGIN IMMEDIATE")

    def compact(self) -> None:
        """Give the space of deleted data back to the file system."""
        with self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self, patience: float = _BUSY_SECONDS) -> sqlite3.Connection:
        address = f"{self._uri}?mode={self._mode}"
        connection = sqlite3.connect(address, timeout=patience, isolation_level=None, uri=True)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA cache_size = -49152")
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        if joined := getattr(self._open, "connection", None):
            yield joined
            return
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = getattr(error, "orig", error)
            failure = _FAILURES.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
            if failure is None:
                raise
            # After a failed write, SQLite rolls back and frees the space only at the next read.
            with suppress(sqlite3.Error), closing(self._connect(patience=0)) as connection:
                connection.execute("PRAGMA schema_version")
            raise InputError(f"{self.path} {failure}.") from error
