"""Tables as lines of text, with cells that no spreadsheet takes for a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from ...errors import InputError

# Where the locale splits cells at semicolons, a formula can also start after one.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def table_lines(format: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """CSV is for spreadsheets, and JSON and JSON Lines keep every text exactly."""
    if format == "csv":
        return _csv_lines(chain([header], rows))
    records = (json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)
    if format == "jsonl":
        return (record + "\n" for record in records)
    if format == "json":
        items = (f"{',' if index else ''}\n{record}" for index, record in enumerate(records))
        return chain(["["], items, ["\n]\n"])
    raise InputError(f"A table is written as csv, json or jsonl, not {format!r}.")


def _csv_lines(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(_cell, row))
        yield line.getvalue().removesuffix("\r\n") + "\n"
        line.seek(0)
        line.truncate()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (list, tuple)):
        value = value[0] if len(value) == 1 else json.dumps(value, ensure_ascii=False)
    return _inert(value) if isinstance(value, str) else value


def _inert(text: str) -> str:
    # Searching a whole text is slow, and only one with a semicolon needs it.
    formula = _FORMULA.match(text) or (";" in text and _FORMULA.search(text))
    return _FORMULA.sub(r"\1'", text) if formula and not _NUMBER.fullmatch(text) else text
