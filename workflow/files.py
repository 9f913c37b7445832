"""Writing results to disk."""

import os
import uuid
from pathlib import Path

from ..errors import InputError


def replace_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write so that a reader, or a crash, sees the old file or the new one and never a part."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if target.is_file():
            with target.open("rb") as old:
                if old.read(15) == b"SQLite format 3":
                    raise InputError(f"{path} is a database, and writing there would destroy it.")
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()
