"""Where the workspace file is."""

import os
from pathlib import Path


def locate(path: str | os.PathLike[str] | None = None) -> Path:
    """The given path, else `CUTLINE_WORKSPACE`, else `cutline.db` in the current folder."""
    return Path(path or os.environ.get("CUTLINE_WORKSPACE") or "cutline.db").expanduser().absolute()
