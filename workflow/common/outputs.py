"""Writing a result where the user says, without losing a file that was there.

An output replaces only an empty file or an earlier output of its own kind, which is recognised
by how it begins.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ...errors import InputError
from .files import replace_file

Kind = Literal["thresholds", "settings", "labels", "decisions", "report", "plot", "check"]

_HEAD_BYTES = 65_536
_JSON_VALUE = r'(?:"(?:[^"\\]|\\.)*"|[-+.\w]+)'
_COMMENTS = r"(?:(?:#|--).*\n)*?"


def _table(*first: str, others: str | None = None) -> str:
    """CSV, JSON or JSON Lines with these first columns and, if given, only those `others`."""
    header = ",".join(f'"?{name}"?' for name in first)
    record = r",\s*".join(rf'"{name}":\s*(?:{_JSON_VALUE}|\[(?s:.*?)\])' for name in first)
    if others is not None:
        header += rf'(?:,"?(?:{others})"?)+\n'
        record += rf'(?:,\s*"(?:{others})":\s*{_JSON_VALUE})+\s*\}}'
    return rf"{header}|\[?\s*\{{\s*{record}|\[\s*\]\s*\Z"


_DECIDED = r'group|decision|score|escalated|[^"\n]*? (?:decision|score|escalated)'
_BEGINNINGS: dict[Kind, tuple[str, str]] = {
    "thresholds": (
        "an export of thresholds",
        r'\{\s*"format":\s*"cutline-thresholds"'
        # The user's own settings may have been added to an env export.
        rf"|(?!(?s:.*)\nCUTLINE_\w+_THRESHOLD=){_COMMENTS}(?:#|--) Calibrated by Cutline "
        r"|model,group,operator,threshold,status,"
        r"|//.* Written by `cutline export`",
    ),
    "settings": (
        "a file of settings",
        r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(?:(?:export +)?[\w.]+ *=|#.*\Z|\Z)",
    ),
    "labels": (
        "an export of labels",
        _table("id", "question", "reference", "response", "group", "label", "weight"),
    ),
    "decisions": (
        "a table of decisions",
        rf"(?=(?s:.*?)decision(?s:.*?)score|\[\s*\])(?:{_table('id', others=_DECIDED)})",
    ),
    "report": (
        "a report",
        r'<!doctype html>(?s:.*?)(?:<title>Threshold report: |name="generator" content="Cutline)',
    ),
    "plot": ("a PNG picture", "\ufffdPNG\n"),
    "check": (
        "a result of `check`",
        r'\{\s*"ok":\s*\w+,\s*"drifted":|<\?xml.*\n<testsuites name="cutline check"'
        r"|## Cutline check: ",
    ),
}


def check_output(path: str | os.PathLike[str], kind: Kind) -> None:
    """Raise `InputError` unless `write_output` may write there. Call it before costly work."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"Name the file to write with a path, not {path!r}.")
    target = Path(path).expanduser()
    try:
        if target.is_dir() or not target.resolve().parent.is_dir():
            raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
        if not target.is_file():  # It is new, or a pipe or a device.
            return
        with target.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    what, beginning = _BEGINNINGS[kind]
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n").lstrip()
    if text and not re.match(beginning, text):
        raise InputError(
            f"{path} exists and is not {what}, so writing there would destroy it. "
            "Choose another name, or delete it first."
        )


def write_output(
    path: str | os.PathLike[str], kind: Kind, content: str | bytes | Iterable[str]
) -> None:
    """Replace the file atomically, unless it holds anything but an earlier output of this kind."""
    check_output(path, kind)
    replace_file(path, content)
