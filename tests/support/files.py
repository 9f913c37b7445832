"""Saving small tables in each format, and reading files back without a workspace."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from cutline.errors import InputError
from cutline.workflow.importing.columns import Columns
from cutline.workflow.importing.source import Source

FAULTS = Path(__file__).parents[1] / "fixtures" / "faults"
"""Small files as real tools and people save them, which are easy to misread."""


def as_csv(records, delimiter=",", **options):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, **options)
    writer.writerows([records[0], *(record.values() for record in records)])
    return text.getvalue()


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(file)
    return file.getvalue()


def as_parquet(records, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file, **options)
    return file.getvalue()


FORMATS = {
    "csv": lambda records: as_csv(records).encode(),
    "tsv": lambda records: as_csv(records, "\t").encode(),
    "jsonl": lambda records: as_lines(records).encode(),
    "json": lambda records: json.dumps(records, indent=1).encode(),
    "xlsx": lambda records: as_workbook(rows=[records[0], *(r.values() for r in records)]),
    "parquet": as_parquet,
}


def save(content, name="rows"):
    """Bytes and text are saved as they are, and anything else as JSON."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def chunks(content, **columns):
    source = Source(content if isinstance(content, Path) else save(content), Columns(**columns))
    source.layout.check(texts=True)
    return list(source.identified(source.chunks()))


def read(content, **columns):
    return [row for chunk in chunks(content, **columns) for row in chunk.rows]


def texts(content, **columns):
    return [(row.question, row.references, row.response) for row in read(content, **columns)]


def refusal(content, **columns):
    with pytest.raises(InputError) as raised:
        read(content, **columns)
    return str(raised.value)
