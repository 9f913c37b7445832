"""File formats. Each module's `read` gives a `Table`, or None for a file of another format."""

from ..records import Table, Wanted
from ..streams import Stream
from . import delimited, excel, inspect_log, json_text, parquet

# Any text can pass for a table of one column, so `delimited` comes last.
_READERS = (parquet.read, excel.read, inspect_log.read, json_text.read, delimited.read)


def read_table(stream: Stream, wanted: Wanted) -> Table:
    for read in _READERS:
        if table := read(stream, wanted):
            if wanted.sheet and not table.format.startswith(("Excel", "JSON,")):
                raise ValueError(f"it is {table.format}, which has no sheets to choose among")
            return table
    if stream.zip:
        raise ValueError("it is a zip file, but no .xlsx workbook or Inspect log; unpack it first")
    raise ValueError(
        "it is not plain text, nor .xlsx, Parquet or gzip; save it as one of those, and use "
        "JSON Lines for texts that hold control characters"
    )
