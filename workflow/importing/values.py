"""Turning a column of raw values into texts, ids or labels.

Each function takes a whole column, which is quick when the values are of the usual type, and
raises `PlacedError` with the position of the first value that it cannot take.
"""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Any, TypeVar

from ...db.records import Answer
from ...errors import InputError
from .limits import FIELD_CHARACTERS
from .records import ABSENT, Formatted, PlacedError, unpacked

T = TypeVar("T")

_NOTHING = {"", "-", "--", "–", "—", "na", "n/a", "<na>", "nan", "null", "none", "\\n"}
_SPELLINGS: dict[Answer, str] = {
    "match": "match 1 1,0 true t yes y pass passed correct c right",
    "mismatch": "mismatch 0 0,0 false f no n fail failed incorrect i wrong",
    "unsure": "unsure ?",
    "skipped": "skipped skip",
}
ANSWERS = {word: answer for answer, words in _SPELLINGS.items() for word in words.split()}
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
_LIST = re.compile(rf"\[\s*+(?:(?:{_QUOTED.pattern})[\s,]*+)*+]")


def texts(values: list[Any]) -> list[str]:
    if set(map(type, values)) != {str}:
        values = _each(text, values)
    _check(values)
    return values


def references(values: list[Any]) -> list[tuple[str, ...]]:
    """Blank references are dropped, which may leave a row with none."""
    if _filled(values):
        return list(zip(values))
    lists = [value if type(value) is list else [value] for value in values]
    if _filled(list(chain.from_iterable(lists))):
        return list(map(tuple, lists))
    return _each(lambda found: tuple(filter(str.strip, texts(found))), lists)


def unlisted(values: list[Any]) -> list[Any]:
    """The values, with a list in place of each text that spells one."""
    return _each(lambda value: _list_in(value) if holds_list(value) else value, values)


def names(values: list[Any]) -> list[str]:
    """Ids or groups. Spaces around them do not count, and 7, 7.0 and "7" are one name."""
    kinds = set(map(type, values))
    if kinds == {int}:
        return list(map(str, values))
    if Formatted in kinds:  # Leading zeros are part of an id, and a thousands separator is not.
        values = [_unformatted(v) if isinstance(v, Formatted) else v for v in values]
    if kinds & {float, Formatted}:
        values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
    found = list(map(str.strip, texts(values)))
    joined = "".join(found)
    if joined.isascii() and "\0" not in joined:
        return found
    return [unicodedata.normalize("NFC", name.replace("\0", "")) for name in found]


def groups(values: list[Any]) -> list[str | None]:
    return [name or None for name in names(values)]


def labels(values: list[Any]) -> list[Answer | None]:
    return by_distinct_value(_label, values)


class LabelReader:
    """Reads labels by their usual spellings, or by the user's words for a match."""

    def __init__(self, match: Sequence[str] = ()) -> None:
        self._match = set(map(_label_word, match))
        self._seen: dict[str, str] = {}
        """The decided words that the column has held, each with its first spelling."""

    def __call__(self, values: list[Any]) -> list[Answer | None]:
        return by_distinct_value(self._label, values) if self._match else labels(values)

    @property
    def mismatches(self) -> list[str]:
        """The words that were taken for a mismatch only because they were not named."""
        return sorted(shown for seen, shown in self._seen.items() if seen not in self._match)

    def finish(self) -> None:
        """A misspelt word would make every row a mismatch."""
        if self._seen and self._match.isdisjoint(self._seen):
            raise InputError(
                "No label is one of the words given with `match=`. "
                f"The labels are: {', '.join(self.mismatches[:20])}."
            )

    def _label(self, value: Any) -> Answer | None:
        found = _label_word(value)
        if found not in self._match and (not found or ANSWERS.get(found) in ("unsure", "skipped")):
            return ANSWERS.get(found)
        self._seen.setdefault(found, quoted(value))
        return "match" if found in self._match else "mismatch"


def text(value: Any) -> str:
    """A value as a person would read it. A conversation gives its last message."""
    if isinstance(value, str):
        return value
    if value is None or value is ABSENT or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, dict) and "role" in value:
        return text(value.get("content"))
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        if all("role" in item for item in value):
            return text(value[-1]) if value else ""
        if all("type" in item for item in value) and any("text" in item for item in value):
            return "\n".join(text(item["text"]) for item in value if "text" in item)
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def holds_list(value: Any) -> bool:
    """Whether a cell spells a list of texts, in the way of JSON, Python or NumPy."""
    return isinstance(value, str) and "[" in value and _LIST.fullmatch(value.strip()) is not None


def differ(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether texts differ in more than what programs change in saving them."""
    return before != after and set(map(essence, before)) != set(map(essence, after))


def essence(text: str) -> str:
    """A text without what programs change in saving it: white space and Unicode's forms."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def quoted(value: Any) -> str:
    """A value for a message."""
    shown = text(value)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def _each(convert: Callable[[Any], T], values: Sequence[Any]) -> list[T]:
    found: list[T] = []
    try:
        found.extend(map(convert, values))
    except ValueError as error:
        raise PlacedError(len(found), error) from error
    return found


def _unformatted(cell: Formatted) -> Any:
    return cell.shown if cell.shown.isdigit() else cell.value


def _filled(values: list[Any]) -> bool:
    return set(map(type, values)) == {str} and all(map(str.strip, values)) and _fit(values)


def _fit(values: list[str]) -> bool:
    joined = "".join(values)
    if len(joined) > FIELD_CHARACTERS and max(map(len, values)) > FIELD_CHARACTERS:
        return False
    try:
        joined.encode()
    except UnicodeError:
        return False
    return True


def _check(values: list[str]) -> None:
    if _fit(values):
        return
    place = next(place for place, value in enumerate(values) if not _fit([value]))
    if len(values[place]) > FIELD_CHARACTERS:
        raise PlacedError(place, f"is over the limit of {FIELD_CHARACTERS:,} characters")
    raise PlacedError(place, "is not valid in the file's encoding; save the file as UTF-8")


def _list_in(value: str) -> list[Any]:
    if isinstance(found := unpacked(value.strip()), list):
        return found
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of escapes such as \d.
            return [ast.literal_eval(item) for item in _QUOTED.findall(value)]
    except (SyntaxError, ValueError):
        raise ValueError(f"holds {quoted(value)}, which is not a valid list") from None


def word(value: Any) -> str:
    """A value in lower case, and blank for the usual ways of writing that there is none."""
    value = value.value if isinstance(value, Formatted) else value
    found = unicodedata.normalize("NFKC", text(value)).strip().casefold()
    return "" if found in _NOTHING else found


def by_distinct_value(convert: Callable[[Any], T], values: list[Any]) -> list[T]:
    with suppress(TypeError, ValueError):
        known = {value: convert(value) for value in set(values)}
        return [known[value] for value in values]
    return _each(convert, values)


def _label_word(value: Any) -> str:
    return " ".join(word(value).split()).removesuffix(".0").removesuffix(".")


def _label(value: Any) -> Answer | None:
    found = _label_word(value)
    if found and found not in ANSWERS:
        raise ValueError(
            f"holds {quoted(value)}, which is not a label; labels are 1/0, true/false, yes/no, "
            "pass/fail, correct/incorrect, match/mismatch, unsure or blank, unless you name the "
            "words that mean a match with `match=`"
        )
    return ANSWERS.get(found)
