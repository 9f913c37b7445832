import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from cutline import InputError, Workspace
from cutline.db import settings
from cutline.db.tables import SettingTable
from support.rows import load, made_up


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_exactly_the_declared_tables(workspace):
    with workspace.store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_a_newer_workspace_is_refused_and_left_alone(workspace):
    execute(workspace.path, "UPDATE alembic_version SET version_num = '9999'")
    before = workspace.path.read_bytes()
    with pytest.raises(InputError, match="newer Cutline"):
        Workspace(workspace.path)
    assert workspace.path.read_bytes() == before


def test_another_programs_database_is_refused_and_left_alone():
    execute("other.db", "CREATE TABLE orders (id)")
    before = Path("other.db").read_bytes()
    with pytest.raises(InputError, match="not a Cutline workspace"):
        Workspace("other.db")
    assert Path("other.db").read_bytes() == before


@pytest.mark.parametrize("content", ["x", "id,response\n1,yes\n" * 100])
def test_a_file_that_is_no_database_is_refused_and_left_alone(content):
    Path("rows.csv").write_text(content)
    with pytest.raises(InputError, match="not a Cutline workspace"):
        Workspace("rows.csv")
    assert Path("rows.csv").read_text() == content


@pytest.mark.parametrize("change", ["UPDATE labels SET answer = 'mismatch'", "DELETE FROM labels"])
def test_label_history_cannot_be_rewritten(workspace, change):
    load(workspace, made_up(3), label="human")
    with pytest.raises(sqlite3.IntegrityError, match="only ever added to"):
        execute(workspace.path, change)


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_only_its_owner_can_read_a_new_workspace_and_a_chosen_mode_stays(workspace):
    assert workspace.path.stat().st_mode & 0o777 == 0o600
    workspace.path.chmod(0o660)
    Workspace(workspace.path).close()
    assert workspace.path.stat().st_mode & 0o777 == 0o660


def test_a_session_is_undone_with_the_transaction_that_it_joins(workspace):
    store = workspace.store
    with pytest.raises(ZeroDivisionError), store.writing():
        with store.session(writing=True) as session:
            session.add(SettingTable(name="mine", value=1))
        assert settings.get(store, "mine") == 1
        raise ZeroDivisionError
    assert settings.get(store, "mine") is None


def test_a_path_is_never_read_as_a_url():
    with Workspace("100% of? #1.db") as odd:
        load(odd, made_up(3))
    assert execute("100% of? #1.db", "SELECT count(*) FROM rows") == [(3,)]
