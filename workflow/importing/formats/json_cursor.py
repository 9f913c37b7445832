"""Stepping through the outer levels of a JSON document too large to hold.

The json module parses each value. Streaming parsers were passed over because they refuse the
NaN that Python writes (ijson), or are several times slower and unbounded in depth (json-stream).
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from ..limits import check_nesting

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_READ = 2**17
_LONGEST_TOKEN = 16
"""This near the end of what has been read, a number, word or escape may be unfinished."""


class JsonCursor:
    def __init__(self, text: IO[str]) -> None:
        self._text, self._buffer, self._at = text, "", 0

    def peek(self) -> str:
        """The next character that is not a space, or blank at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                unfinished = self._near_end(error.pos) or error.msg.startswith("Unterminated")
                if not (unfinished and self._read_more()):
                    raise self._invalid(error.msg, error.pos) from error
            else:
                if not (self._near_end(end) and self._read_more()):
                    self._at = end
                    return check_nesting(value)

    def items(self) -> Iterator[Any]:
        """The values of the list that comes next."""
        return (self.value() for _ in self.elements())

    def elements(self) -> Iterator[None]:
        """Stops before each value of the list that comes next. The caller reads the value."""
        return self._members("[", "]")

    def names(self) -> Iterator[str]:
        """The names in the object that comes next. The caller reads each one's value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._invalid("expecting a name in double quotes", self._at)
            key = self.value()
            self._take(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        yield
        while self._take(",", closing) == ",":
            yield

    def _take(self, *expected: str) -> str:
        if (found := self.peek()) not in expected:
            raise self._invalid(f"expecting {' or '.join(map(repr, expected))}", self._at)
        self._at += 1
        return found

    def _near_end(self, position: int) -> bool:
        return position > len(self._buffer) - _LONGEST_TOKEN

    def _read_more(self) -> bool:
        """Read more the longer a value is, since each try parses it from its start."""
        if more := self._text.read(_READ + (len(self._buffer) - self._at) // 4):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _invalid(self, cause: str, position: int) -> ValueError:
        there = self._buffer[position : position + 20]
        if not there.strip() or cause.startswith("Unterminated"):
            return ValueError("the file is cut short, in the middle of its JSON")
        return ValueError(
            f"it is not valid JSON ({cause.lower().removesuffix(' at')} at {there!r})"
        )
