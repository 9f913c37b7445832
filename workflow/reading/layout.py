"""Settling, from a file's first page, where each part of a row is."""

import re
from dataclasses import replace
from typing import Literal

from ...errors import InputError
from . import values
from .columns import ROLES, Columns, usual
from .pages import Page
from .records import ABSENT, Field, column, dig, paths, plain
from .tools import find_tool

Lists = Literal["read", "kept"] | None
"""What became of references that spell a list inside a text, if there were any."""

_EXAMINED = 100
_LISTED = 40
_GROUP_CHARACTERS = 100


class Layout:
    def __init__(self, page: Page, given: Columns) -> None:
        self.origin, self._records = page.origin, page.records[:_EXAMINED]
        shapes = {tuple(record): record for record in page.records}
        self.names = list(page.origin.header) or paths([*self._records, *shapes.values()])
        self.tool = find_tool(self._records)
        self.format = ", ".join(filter(None, (self.tool.name, page.origin.format)))
        self.unseen: set[str] = set()
        """Named columns that the first page lacks. In JSON, a later record may have them."""
        self.rivals: dict[str, list[str]] = {}
        """By role, columns that it would be a guess to choose among."""

        self.label = self.find(given.label) if given.label else None
        both = {**given.scores, **given.distances}
        self.scores = {model: self.find(name) for model, name in both.items()}
        self.fields = {r: self.find(name) for r in ROLES if (name := getattr(given, r))}
        for role in ("response", "reference", "question", "id", "group"):
            if getattr(given, role) is None and (field := self._recognise(role)):
                self.fields[role] = field
        self.lists_in_cells = self._lists_in_cells()
        self.columns = replace(given, **{r: name_of(self.fields.get(r)) or None for r in ROLES})

    def find(self, name: str) -> str | Field:
        """The column that a user means by `name`."""
        for field in (*self.tool.fields.values(), *self.tool.others):
            if name == name_of(field):
                return field
        alike = [known for known in self.names if known == name] or [
            known for known in self.names if plain(known) == plain(name)
        ]
        if len(alike) > 1:
            raise InputError(f"{self.origin.name} has several columns named {name}; rename one.")
        if not alike and all(dig(record, name) is ABSENT for record in self._records):
            if self.origin.header:
                raise self.lacks(f"no column {name!r}")
            self.unseen.add(name)
        return alike[0] if alike else name

    def lacks(self, what: str, fix: str = "") -> InputError:
        listed = [name if len(name) <= 80 else f"{name[:77]}..." for name in self.names[:_LISTED]]
        more = f" and {len(self.names) - _LISTED} more" if len(self.names) > _LISTED else ""
        columns = f"Its columns are: {', '.join(listed) or 'none'}{more}."
        return InputError(" ".join(filter(None, (f"{self.origin.name} has {what}.", fix, columns))))

    def lacks_texts(self, *roles: str) -> InputError:
        what = " and ".join(f"no {role}s" for role in roles)
        options = " and ".join(f"--{role} COLUMN" for role in roles)
        return self.lacks(what, f"If they are there under another name, give {options}.")

    def check(self, texts: bool) -> None:
        """Refuse a choice that would be a guess and, if `texts` are needed, a file without them."""
        for role, rivals in self.rivals.items():
            raise InputError(
                f"In {self.origin.name} the {role} could be {' or '.join(rivals[:_LISTED])}. "
                f"Choose with --{role} COLUMN."
            )
        if texts and (missing := self.missing()):
            raise self.lacks_texts(*missing)

    def missing(self) -> list[str]:
        return [role for role in ("response", "reference") if role not in self.fields]

    def _recognise(self, role: str) -> str | Field:
        if role in self.tool.fields:
            return self.tool.fields[role]
        taken = {*map(name_of, (self.label, *self.scores.values(), *self.fields.values()))}
        free = [name for name in self.names if name not in taken]
        found = usual(role, free)
        if role == "reference" and (numbered := _numbered(free, found)):
            return numbered
        if role in ("reference", "response") and len(found) > 1:
            self.rivals[role] = found
            return ""
        if role == "group":  # A long `system` is a prompt, not the name of a system.
            found = [name for name in found if self._longest(name) <= _GROUP_CHARACTERS]
        return found[0] if found else ""

    def _longest(self, name: str) -> int:
        return max(len(values.text(value)) for value in column(self._records, name))

    def _lists_in_cells(self) -> Lists:
        """A reference such as `["a"]` stays text unless its column is plainly one of lists."""
        if not (field := self.fields.get("reference")):
            return None
        cells = [cell for cell in column(self._records, field) if values.text(cell).strip()]
        lists = list(map(values.holds_list, cells))
        if not any(lists):
            return None
        return "read" if all(lists) or plain(name_of(field)).endswith("s") else "kept"


def name_of(field: str | Field | None) -> str:
    return field.name if isinstance(field, Field) else field or ""


def _numbered(names: list[str], found: list[str]) -> Field | None:
    """Several references side by side, as in `reference_1` and `reference_2`."""
    stems = {name: re.sub(r"[\s_-]*\d{1,3}$", "", name) for name in names}
    best = {plain(stem) for stem in found or usual("reference", list(stems.values()))}
    together = [name for name, stem in stems.items() if plain(stem) in best]
    if len(best) != 1 or len(set(map(plain, together))) < max(len(together), 1 + len(found)):
        return None
    return Field(", ".join(together), lambda record: [dig(record, name) for name in together])
