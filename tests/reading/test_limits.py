"""Input past the limits is refused, in bounded memory and processor time."""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from cutline.workflow.importing.limits import FIELD_CHARACTERS, FREE_BYTES, NESTING
from support.files import FORMATS, as_parquet, chunks, read, refusal

ROW = b'{"reference": "a", "response": "b"}\n'
CSV = b"reference,response\na,b\n"

READ_UNDER_CAPS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from cutline.errors import InputError
from cutline.workflow.importing.columns import Columns
from cutline.workflow.importing.source import Source
for name in sys.argv[1:]:
    try:
        print(name, "has", sum(map(len, Source(name, Columns()).chunks())), "rows")
    except InputError as error:
        print(error)
print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def gigabyte(start, unit):
    """Gzip members follow one another, so a huge file can be made at once."""
    return gzip.compress(start) + gzip.compress(unit * (2**20 // len(unit))) * 1024


def zipped(name, large, other):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(other, "{}")
        archive.writestr(large, b" " * 2 * FREE_BYTES)
    return Path(name).read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="measures memory through /proc")
def test_bombs():
    record, unpacked, nested = "16 MB for one record", "250 times its size", "200 levels"
    long_row = {"reference": "a", "response": "b" * 10**5}
    bombs = {
        "text.json": (gigabyte(b'["', b"a"), record),
        "text.jsonl": (gigabyte(ROW * 2 + b'{"response": "', b"a"), record),
        "text.csv": (gigabyte(CSV + b'a,"', b"a"), record),
        "cells.csv": (gigabyte(CSV, b","), record),
        "spaces.json": (gigabyte(b"[", b" "), record),
        "deep.json": (gigabyte(b"", b"["), nested),
        "deep.jsonl": (ROW * 2 + b"[" * 10**6, nested),
        "rows.jsonl": (gigabyte(b"", json.dumps(long_row).encode() + b"\n"), unpacked),
        "zip.gz": (gigabyte(b"PK\3\4", b"\0"), unpacked),
        "log.eval": (zipped("log.eval", "samples/1.json", "header.json"), unpacked),
        "book.xlsx": (zipped("book.xlsx", "xl/sharedStrings.xml", "xl/workbook.xml"), unpacked),
        "rows.parquet": (as_parquet([long_row] * 1000, compression="zstd"), unpacked),
    }
    for name, (content, _) in bombs.items():
        Path(name).write_bytes(content)
    command = [sys.executable, "-c", READ_UNDER_CAPS, *bombs]
    *messages, peak_kb = subprocess.check_output(command, text=True).splitlines()
    for message, (_, limit) in zip(messages, bombs.values(), strict=True):
        assert limit in message
    assert int(peak_kb) < 600_000


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "jsonl", "json", "parquet"])
def test_the_limit_on_a_field(format):
    def saved(length):
        return FORMATS[format]([{"reference": "a", "response": "b" * n} for n in (1, length)])

    assert len(read(saved(FIELD_CHARACTERS))[1].response) == FIELD_CHARACTERS
    assert "response is over the limit of 4,000,000" in refusal(saved(FIELD_CHARACTERS + 1))


@pytest.mark.parametrize("saved", ["[{0}]", "{0}\n{0}\n"], ids=["json", "jsonl"])
def test_the_limit_on_nesting(saved):
    def nested(depth):
        return saved.format(f'{{"reference": "a", "response": {"[" * depth}1{"]" * depth}}}')

    assert read(nested(NESTING - 1))[0].response.count("[") == NESTING - 1
    assert "nested past the limit" in refusal(nested(NESTING + 1))


@pytest.mark.slow
def test_a_large_file_is_no_bomb():
    line = json.dumps({"id": 1, "reference": "a", "response": "b" * 10**5}) + "\n"
    count = 1 + FREE_BYTES // 10**5
    assert sum(map(len, chunks(line * count))) == count
