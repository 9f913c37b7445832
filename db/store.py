"""Opening a workspace file, and transactions on it."""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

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
_READ_ONLY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class _ReadOnlyError(InputError):
    """The file, or its folder, cannot be written."""


def now(timespec: str = "seconds") -> str:
    return datetime.now(UTC).isoformat(timespec=timespec)


class Store:
    """One SQLite file, safe to share among threads and processes.

    It keeps SQLite's rollback journal rather than a write-ahead log, so that the one file is
    the whole workspace after every commit and can be read in a read-only folder. The price is
    that readers and a committing writer wait for each other: keep transactions short, and
    never hold one across a network call.

    Ordinary queries use `session`. `reading` and `writing` group several of them into one
    transaction, and give the bare connection to the bulk paths.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        self._open = threading.local()
        self._uri = f"{path.resolve().as_uri()}?mode=rw"  # A file that is moved is not made anew.
        with suppress(OSError):  # Either it exists, or opening it will say what is wrong.
            path.resolve().touch(mode=0o600, exist_ok=False)  # It will hold the user's texts.
        with self.reading() as connection:
            current = schema.is_current(connection, path)
        if not current:
            try:
                self._upgrade()
            except _ReadOnlyError:
                self._read_upgraded_copy()

    @contextmanager
    def session(self, *, writing: bool = False) -> Iterator[Session]:
        """A sqlmodel session within `reading` or `writing`. It is flushed when the block ends."""
        transaction = self.writing() if writing else self.reading()
        with transaction as connection, Session(connection) as session:
            yield session
            session.flush()

    def reading(self) -> AbstractContextManager[Connection]:
        """A consistent view. Inside another transaction of this thread, it joins that one."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing. Nested blocks commit with the outermost, which must be writing too."""
        return self._transaction("BEGIN IMMEDIATE")

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is inside `reading` or `writing`."""
        return getattr(self._open, "connection", None) is not None

    def compact(self) -> None:
        """Give the space of deleted data back to the file system."""
        with self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")

    def close(self) -> None:
        self._engine.dispose()

    def _upgrade(self) -> None:
        with self.writing() as connection:
            schema.upgrade(connection)

    def _read_upgraded_copy(self) -> None:
        """Serve an older workspace that cannot be migrated in place. Writes are still refused."""
        self._scratch = TemporaryDirectory(prefix="cutline-")  # Removed with this object.
        copy = shutil.copyfile(self.path, Path(self._scratch.name, "workspace.db")).as_uri()
        self._uri = f"{copy}?mode=rw"
        self._upgrade()
        self._uri = f"{copy}?mode=ro"

    def _connect(self, patience: float = _BUSY_SECONDS) -> sqlite3.Connection:
        connection = sqlite3.connect(self._uri, timeout=patience, isolation_level=None, uri=True)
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
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            failure = _FAILURES.get(code)
            if failure is None:
                raise
            # After a failed write, SQLite rolls back and frees the space only at the next read.
            with suppress(sqlite3.Error), closing(self._connect(patience=0)) as connection:
                connection.execute("PRAGMA schema_version")
            kind = _ReadOnlyError if code in _READ_ONLY else InputError
            raise kind(f"{self.path} {failure}.") from error
