"""Inspect's .eval logs: a zip with a JSON file for each sample."""

import re
from typing import IO, Any

import jiter

from ..limits import RECORD_BYTES, Meter
from ..records import Table, Wanted, in_runs
from ..streams import Stream


def read(stream: Stream, wanted: Wanted) -> Table | None:
    archive = stream.zip
    if not archive or {"header.json", "_journal/start.json"}.isdisjoint(archive.namelist()):
        return None
    names = {name for name in archive.namelist() if re.fullmatch(r"samples/.+\.json", name)}
    samples = (_sample(archive.open(name), stream.meter) for name in sorted(names, key=_naturally))
    return Table(".eval", "sample", in_runs(enumerate(samples, 1), stream.meter))


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _sample(member: IO[bytes], meter: Meter) -> Any:
    with member:
        data = member.read(RECORD_BYTES + 1)
    meter.add_unpacked(len(data))
    return jiter.from_json(data)
