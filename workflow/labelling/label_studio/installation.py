"""Installing Label Studio in a Python environment of its own.

The server pins old versions of libraries that Cutline needs, so the two cannot share one.
"""

import os
import sys
from pathlib import Path

import psutil
from platformdirs import user_data_path

from ....errors import ServiceError
from ...common.progress import Progress
from . import processes

VERSION = "1.23.2"


def folder() -> Path:
    """Holds the environment, the server's database and the login."""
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

    task, log_file = f"Installing Label Studio {VERSION} (750 MB, once)", folder() / "install.log"
    with log_file.open("wb") as log:
        for arguments in (
            ["venv", "--allow-existing", "--python", sys.executable, str(environment())],
            ["pip", "install", "--python", str(python()), f"label-studio=={VERSION}"],
        ):
            uv = psutil.Popen([find_uv_bin(), *arguments], cwd=folder(), stdout=log, stderr=log)
            processes.watch(uv, lambda: progress(task, 0, None))
            if uv.wait():
                raise ServiceError(f"Label Studio could not be installed. See {log_file}.")
    (environment() / "complete").touch()
