"""Installing Label Studio in a Python environment of its own, which all servers share.

The server pins old versions of libraries that Cutline needs, so the two cannot share one.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from platformdirs import user_data_path

from ....errors import ServiceError
from ...common.progress import Progress
from . import processes, settings

VERSION = "1.23.2"
DATABASE = "label_studio.sqlite3"

# The NumPy that Label Studio pins has no wheel for a later Python.
_NEWEST_PYTHON = (3, 13)


def folder() -> Path:
    """Holds the environment, and each server's database and login."""
    home = os.environ.get("CUTLINE_HOME") or user_data_path("cutline")
    return Path(home).expanduser().absolute() / "studio"


def environment() -> Path:
    return folder() / f"label-studio-{VERSION}"


def python() -> Path:
    return environment() / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def installed() -> bool:
    return python().exists() and (environment() / "complete").exists()


def install(progress: Progress) -> None:
    """An install that was cut short is taken up again."""
    from uv import find_uv_bin

    task = f"Installing Label Studio {VERSION} (750 MB, once)"
    for arguments in (
        ["venv", "--allow-existing", "--python", _base_python(), str(environment())],
        ["pip", "install", "--python", str(python()), f"label-studio=={VERSION}"],
    ):
        _run([find_uv_bin(), *arguments], os.environ, task, progress)
    (environment() / "complete").touch()


def blank_database(progress: Progress) -> Path:
    """A migrated database with no account. Starting from a copy saves each server a minute."""
    blank = environment() / "blank.sqlite3"
    if not blank.exists():
        with TemporaryDirectory(dir=environment()) as data:
            # Every command of Label Studio's begins by migrating its database.
            command = [str(python()), "-m", "label_studio.server", "version", "--data-dir", data]
            task = "Preparing Label Studio's database (a minute, once)"
            _run(command, settings.variables(Path(data)), task, progress)
            Path(data, DATABASE).replace(blank)
    return blank


def _base_python() -> str:
    """This interpreter if it suits the server, or else a range within which uv finds one."""
    if sys.version_info[:2] <= _NEWEST_PYTHON:
        return sys.executable
    return f">=3.11,<3.{_NEWEST_PYTHON[1] + 1}"


def _run(
    command: Sequence[str], variables: Mapping[str, str], task: str, progress: Progress
) -> None:
    log_file = folder() / "install.log"
    with log_file.open("ab") as log:
        process = psutil.Popen(command, cwd=folder(), env=variables, stdout=log, stderr=log)
        processes.watch(process, lambda: progress(task, 0, None))
    if process.wait():
        raise ServiceError(f"Label Studio could not be installed. See {log_file}.")
