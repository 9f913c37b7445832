"""File formats. Each module's `read` gives a `Table`, or None for a file of another format."""

from ..records import Recognises, Table
from ..streams import Stream
from . import delimited, excel, inspect_log, json_text, parquet

# Any text can pass for a table of one column, so `delimited` comes last.
_FORMATS = (parquet, excel, inspect_log, json_text, delimited)


def read_table(stream: Stream, recognises: Recognises) -> Table:
    table: Table | None
    for format in _FORMATS:
        if table := format.read(stream, recognises):
            return table
    if stream.zip:
        raise ValueError("it is a zip file, but no .xlsx workbook or Inspect log; unpack it first")
    raise ValueError(
        "it is not plain text, nor .xlsx, Parquet or gzip; save it as one of those, and use "
        "JSON Lines for texts that hold control characters"
    )
