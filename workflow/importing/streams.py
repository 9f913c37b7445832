"""Opening a file or standard input, gzipped or not, as text or as an archive."""

import gzip
import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, Any

from .decoding import encoding_of
from .limits import Meter

if sys.version_info >= (3, 14):
    from zipfile import ZipFile
else:
    from backports.zstd.zipfile import ZipFile  # Inspect compresses its logs with Zstandard.

File = str | PathLike[str]

_HEAD_BYTES = 2**20


def file_name(path: File) -> str:
    return "standard input" if str(path) == "-" else Path(path).name


class Stream:
    """Bytes that are read once, of which the first are known beforehand."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, meter: Meter, stack: ExitStack) -> None:
        self.meter, self._file, self._stack = meter, file, stack
        self.head = file.read(_HEAD_BYTES)

    @cached_property
    def encoding(self) -> str | None:
        return encoding_of(self.head)

    @cached_property
    def opening(self) -> str:
        """The head as text, or blank if it is none."""
        if not self.encoding:
            return ""
        return io.TextIOWrapper(io.BytesIO(self.head), self.encoding, "ignore").read()

    def text(self) -> IO[str]:
        """Bytes that do not decode stay as surrogates, so that an error can name their row."""
        file = self._replay(self.meter.add_unpacked)
        return io.TextIOWrapper(file, self.encoding, "surrogateescape")

    def gunzipped(self) -> "Stream":
        packed = self._replay(self.meter.add_packed)
        return Stream(gzip.GzipFile(fileobj=packed), self.meter, self._stack)

    @cached_property
    def seekable(self) -> IO[bytes]:
        """The file, or a copy of it, to read out of order, as zip and Parquet files must be."""
        self.meter.size = 0
        if isinstance(self._file, io.BufferedReader) and self._file.seekable():
            self.meter.add_packed(self._file.seek(0, io.SEEK_END))
            return self._file
        copy = self.temporary_file()
        if isinstance(self._file, gzip.GzipFile):
            whole = self._replay(lambda _: self.meter.check_expansion(copy.tell()))
        else:
            whole = self._replay(self.meter.add_packed)
        shutil.copyfileobj(whole, copy)
        return copy

    @cached_property
    def zip(self) -> ZipFile | None:
        if not self.head.startswith(b"PK\3\4"):
            return None
        archive = ZipFile(self.seekable)
        self.meter.check_expansion(sum(member.file_size for member in archive.infolist()))
        return archive

    def temporary_file(self) -> IO[bytes]:
        """Scratch space that lasts as long as the stream."""
        return self._stack.enter_context(tempfile.TemporaryFile())

    def _replay(self, count: Callable[[int], None]) -> IO[bytes]:
        return io.BufferedReader(_Replay(self.head, self._file.read, count), 2**16)


@contextmanager
def open_stream(path: File) -> Iterator[Stream]:
    with ExitStack() as stack:
        if str(path) == "-":
            stream = Stream(sys.stdin.buffer, Meter(), stack)
        else:
            path = Path(path).expanduser()
            stream = Stream(stack.enter_context(path.open("rb")), Meter(path.stat().st_size), stack)
        yield stream.gunzipped() if stream.head.startswith(b"\x1f\x8b") else stream


class _Replay(io.RawIOBase):
    """Gives the head again and then the rest, since a pipe cannot be rewound."""

    def __init__(
        self, head: bytes, rest: Callable[[int], bytes], count: Callable[[int], None]
    ) -> None:
        self._head, self._rest, self._count = io.BytesIO(head), rest, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest(len(buffer))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)
