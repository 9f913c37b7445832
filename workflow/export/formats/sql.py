"""Thresholds as a view, in SQL that the common databases share."""

from ....errors import InputError
from ...runtime.thresholds import Document
from .shared import cuts, heading

_USAGE = """\
--
-- A response passes when direction * score >= direction * threshold:
--   SELECT s.*, t.direction * s.score >= t.direction * t.threshold AS passes
--   FROM scores s JOIN cutline_thresholds t ON t.model = s.model AND t.group_name IS NULL
-- For a review band, pass by pass_at in the same way, and fail what does not reach fail_at.
"""
_OF_GROUPS = "-- A row with a group_name replaces the common one for that group.\n"


def write(document: Document) -> str:
    selects = []
    for cut in cuts(document):
        columns = {
            "model": cut.model,
            "group_name": cut.group,
            "operator": cut.operator,
            "direction": 1 if cut.operator == ">=" else -1,
            "threshold": cut.threshold,
            "status": cut.status,
            "pass_at": cut.pass_at,
            "fail_at": cut.fail_at,
            "false_pass_rate": cut.false_pass_rate,
            "accuracy": cut.accuracy,
            "kappa": cut.kappa,
            "macro_f1": cut.macro_f1,
        }
        values = ", ".join(f"{_literal(value)} AS {name}" for name, value in columns.items())
        selects.append(f"SELECT {values}")
    grouped = len(selects) > len(document["models"])
    return (
        heading(document, "--", scores=True)
        + _USAGE
        + (_OF_GROUPS if grouped else "")
        + "DROP VIEW IF EXISTS cutline_thresholds;\nCREATE VIEW cutline_thresholds AS\n"
        + "\nUNION ALL\n".join(selects)
        + ";\n"
    )


def _literal(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "NULL" if value is None else repr(value)
    if "\0" in value:
        raise InputError(f"SQL cannot hold the NUL character in the name {value!r}. Rename it.")
    quoted = "'" + value.replace("'", "''").replace("\\", "\\\\") + "'"
    # A backslash escapes a quote in some dialects and not in others. Doubled, it is harmless in
    # all, and REPLACE undoes the doubling wherever the parser has not.
    return rf"REPLACE({quoted}, '\\', SUBSTR('\\', 1, 1))" if "\\" in value else quoted
