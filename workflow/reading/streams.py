"""Opening a file or standard input, whatever its compression and encoding."""

import gzip
import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

import chardet

from .limits import Meter

File = str | PathLike[str]

_HEAD_BYTES = 2**20
# These spell other scripts in plain ASCII, so text such as `~{ab~}` would be taken for them.
_LOOKALIKES = ("hz", "utf-7")


def name_of(path: File) -> str:
    return "standard input" if str(path) == "-" else Path(path).name


class Stream:
    """Bytes that are read once, of which the first are known beforehand."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, meter: Meter, stack: ExitStack) -> None:
        self.meter, self._file, self._stack = meter, file, stack
        self.head = file.read(_HEAD_BYTES)
        found = chardet.detect(self.head, exclude_encodings=_LOOKALIKES, prefer_superset=False)
        self.media_type = found["mime_type"] or ""
        # A head in plain ASCII says nothing of the rest, which is most likely UTF-8.
        self.encoding = (found["encoding"] or "ascii").lower().replace("ascii", "utf-8")

    def opening(self) -> str:
        return io.TextIOWrapper(io.BytesIO(self.head), self.encoding, "ignore").read()

    def text(self) -> IO[str]:
        """Bytes that do not decode stay as surrogates, so that an error can name their row."""
        file = self._replay(self.meter.add_unpacked)
        return io.TextIOWrapper(file, self.encoding, "surrogateescape")

    def gunzipped(self) -> "Stream":
        packed = self._replay(self.meter.add_packed)
        return Stream(gzip.GzipFile(fileobj=packed), self.meter, self._stack)

    def archive(self) -> IO[bytes]:
        """A copy that can be read out of order, as zip and Parquet files must be."""
        self.meter.size = 0
        if isinstance(self._file, io.BufferedReader) and self._file.seekable():
            self.meter.add_packed(self._file.seek(0, io.SEEK_END))
            return self._file
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        if isinstance(self._file, gzip.GzipFile):
            shutil.copyfileobj(
                self._replay(lambda _: self.meter.check_expansion(copy.tell())), copy
            )
        else:
            shutil.copyfileobj(self._replay(self.meter.add_packed), copy)
        return copy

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
        yield stream.gunzipped() if stream.media_type == "application/gzip" else stream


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
