import sqlite3
from contextlib import closing

import pytest

from support.rows import load, made_up


@pytest.fixture
def labelled(workspace):
    load(workspace, made_up(60), label="human")
    return workspace


@pytest.fixture
def contents():
    """Every table of a workspace, without the times of day, once SQLite has found it sound."""

    def contents(path="cutline.db"):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            database.row_factory = sqlite3.Row
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return {
                name: [_timeless(dict(row)) for row in database.execute(f"SELECT * FROM {name}")]
                for (name,) in tables.fetchall()
            }

    return contents


def _timeless(row):
    return {column: row[column] for column in row if column.rpartition("_")[2] != "at"}
