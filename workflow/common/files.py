"""Writing results to disk."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...errors import InputError


def replace_file(path: str | os.PathLike[str], content: str | bytes | Iterable[str]) -> None:
    """Write so that a reader, or a crash, sees the old file or the new one and never a part."""
    pieces = [content] if isinstance(content, str | bytes) else content
    data = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():  # A pipe or a device must not be replaced.
            with target.open("wb") as stream:
                stream.writelines(data)
        else:
            _replace(target.resolve(), data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(target: Path, data: Iterable[bytes]) -> None:
    _sweep(target.parent)
    draft = target.with_name(f".cutline-{os.getpid()}-{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            if target.exists():
                with target.open("rb") as old:
                    if old.read(16) == b"SQLite format 3\0":
                        raise InputError(f"{target} is a database; writing there would destroy it.")
                shutil.copymode(target, draft)
            file.writelines(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _sweep(folder: Path) -> None:
    """Remove the drafts of processes that were killed while they wrote."""
    for draft in folder.glob(".cutline-*.tmp"):
        import psutil

        writer = re.fullmatch(r"\.cutline-(\d{1,9})-[0-9a-f]{8}\.tmp", draft.name)
        if writer and not psutil.pid_exists(int(writer[1])):
            with suppress(OSError):  # It may be another user's.
                draft.unlink()
