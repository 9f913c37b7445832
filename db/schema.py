"""Recognising a workspace's format, and bringing it up to date."""

from pathlib import Path

from sqlalchemy import Connection

from ..errors import InputError

APPLICATION_ID = int.from_bytes(b"CUTL")
"""Stamped in the file's header, which tells a workspace from any other SQLite file."""

_MIGRATIONS = Path(__file__).with_name("migrations")


def is_current(connection: Connection, path: Path) -> bool:
    """Whether the file needs no migration. Refuses a file that no migration can mend."""
    ask = connection.exec_driver_sql
    if ask("PRAGMA application_id").scalar() != APPLICATION_ID:
        # SQLite itself takes a file of one byte for an empty one.
        if ask("SELECT count(*) FROM sqlite_master").scalar() or path.stat().st_size == 1:
            raise InputError(f"{path} is not a Cutline workspace.")
        return False
    # Revisions are the numbers that their files start with, which spares importing Alembic.
    known = sorted(file.name[:4] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))
    version = ask("SELECT version_num FROM alembic_version").scalar()
    if version not in known:
        raise InputError(
            f"{path} was written by a newer Cutline (format {version}; this one reads up to "
            f"{known[-1]}). Upgrade Cutline to open it."
        )
    return bool(version == known[-1])


def upgrade(connection: Connection) -> None:
    """Run the missing migrations inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
