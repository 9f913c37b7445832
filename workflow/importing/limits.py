"""Limits on input, which bound the memory and time that a damaged or hostile file can take."""

from itertools import chain
from typing import Any

FIELD_CHARACTERS = 4_000_000
RECORD_BYTES = 16 * 2**20
EXPANSION = 250
"""How many times its own size a compressed file may unpack to, once past `FREE_BYTES`."""
FREE_BYTES = 32 * 2**20
NESTING = 200
"""The same as jiter's own limit."""

TOO_DEEP = f"it is nested past the limit of {NESTING} levels"


def check_nesting(value: Any) -> Any:
    level = [value]
    for _ in range(NESTING + 1):
        inside = (v.values() if type(v) is dict else v for v in level if type(v) in (dict, list))
        if not (level := list(chain.from_iterable(inside))):
            return value
    raise ValueError(TOO_DEEP)


class Meter:
    """Counts a file's bytes as they are read, so that a limit stops the reading itself."""

    def __init__(self, size: int = 0) -> None:
        self.size = size
        """Of the file on disk, or 0 where it tells nothing of how much is left."""
        self.packed = 0
        """Stays 0 for a file that is not compressed."""
        self.unpacked = 0
        self._record_start = 0

    def megabytes(self) -> tuple[int, int | None]:
        """How much has been read, and of how much if that is known."""
        if not self.size:
            return self.unpacked // 10**6, None
        return (self.packed or self.unpacked) // 10**6, self.size // 10**6 or None

    def add_packed(self, size: int) -> None:
        self.packed += size

    def add_unpacked(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked - self._record_start > RECORD_BYTES:
            raise ValueError(f"it is over the limit of {RECORD_BYTES >> 20} MB for one record")
        self.check_expansion(self.unpacked)

    def end_record(self) -> None:
        self._record_start = self.unpacked

    def check_expansion(self, unpacked: int) -> None:
        if self.packed and unpacked > max(FREE_BYTES, EXPANSION * self.packed):
            raise ValueError(
                f"the file unpacks to over {EXPANSION} times its size, which is past the limit; "
                "if that is expected, save it uncompressed as CSV or JSON Lines"
            )
