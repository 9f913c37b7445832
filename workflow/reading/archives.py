"""Formats that keep their index at the end: Parquet, and the zips of Excel and Inspect."""

import re
import sys
from collections.abc import Iterator
from typing import IO, Any

import jiter

from .limits import RECORD_BYTES, Meter
from .records import Recognises, Table
from .streams import Stream
from .tables import read_excel

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

_PARQUET_BATCH = 64


def read_zip(stream: Stream, recognises: Recognises) -> Table:
    file = stream.archive()
    archive = zipfile.ZipFile(file)
    stream.meter.check_expansion(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return read_excel(file, stream.meter, recognises)
    if {"header.json", "_journal/start.json"}.isdisjoint(names):
        raise ValueError("it is a zip file, but no .xlsx workbook or Inspect log; unpack it first")
    samples = sorted({name for name in names if name.startswith("samples/")}, key=_naturally)
    records = (_sample(archive.open(name), stream.meter) for name in samples)
    return Table(".eval", "sample", enumerate(records, 1))


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _sample(member: IO[bytes], meter: Meter) -> Any:
    with member:
        data = member.read(RECORD_BYTES + 1)
    meter.add_unpacked(len(data))
    return jiter.from_json(data)


def read_parquet(stream: Stream, recognises: Recognises) -> Table:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream.archive(), buffer_size=2**20, pre_buffer=False)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    stream.meter.check_expansion(sum(group.total_byte_size for group in groups))

    def records() -> Iterator[Any]:
        for batch in file.iter_batches(_PARQUET_BATCH, use_threads=False):
            size = batch.nbytes // max(len(batch), 1)
            stream.meter.add_unpacked(size)  # An oversized batch stops here, before it is copied.
            for record in batch.to_pylist(maps_as_pydicts="lossy"):
                yield record
                stream.meter.add_unpacked(size)

    return Table("Parquet", "row", enumerate(records(), 1))
