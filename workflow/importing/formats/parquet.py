"""Parquet."""

from collections.abc import Iterator
from typing import Any

from ..limits import Meter
from ..records import Table, Wanted, in_runs
from ..streams import Stream

_BATCH = 128


def read(stream: Stream, wanted: Wanted) -> Table | None:
    if not stream.head.startswith(b"PAR1"):
        return None
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream.seekable, buffer_size=2**20, pre_buffer=False)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    stream.meter.check_expansion(sum(group.total_byte_size for group in groups))
    return Table(
        "Parquet", "row", in_runs(enumerate(_records(file, stream.meter), 1), stream.meter)
    )


def _records(file: Any, meter: Meter) -> Iterator[Any]:
    for batch in file.iter_batches(_BATCH, use_threads=False):
        size = batch.nbytes // max(len(batch), 1) + 8 * batch.num_columns
        meter.add_unpacked(size)  # Oversized rows stop here, before they are copied.
        for record in batch.to_pylist(maps_as_pydicts="lossy"):
            yield record
            meter.add_unpacked(size)
