"""Settling, from a file's first page, where each part of a row is."""

import re
from dataclasses import replace
from operator import methodcaller
from typing import Any

from ...errors import InputError
from . import values
from .columns import ROLES, Columns, usual
from .pages import Page
from .records import ABSENT, Field, Record, column, dig, paths, plain
from .tools import find_tool

_EXAMINED = 100
_LISTED = 40
_GROUP_CHARACTERS = 100
_PROMPTFOO_VERDICT = re.compile(r"\[(PASS|FAIL|ERROR)]")
_ERROR = "error"
_NO_ERROR = ("", "0", "0.0", "false", "no", "{}", "[]")


class Layout:
    def __init__(self, page: Page, given: Columns) -> None:
        self.origin, self._records = page.origin, page.records[:_EXAMINED]
        shapes = {tuple(record): record for record in page.records}
        self.names = list(page.origin.header) or paths([*self._records, *shapes.values()])
        self.tool = find_tool(self._records)
        self.format = ", ".join(filter(None, (self.tool.name, page.origin.format)))
        self.unseen: set[str] = set()
        """Named columns that the first page lacks. In JSON, a later record may have them."""
        self._rivals: dict[str, list[str]] = {}
        """By role, columns that it would be a guess to choose among."""

        self.label = self.find(given.label) if given.label else None
        both = {**given.scores, **given.distances}
        self.scores = {model: self.find(name) for model, name in both.items()}
        self.fields = {r: self.find(name) for r in ROLES if (name := getattr(given, r))}
        for role in ("response", "reference", "question", "id", "group"):
            if getattr(given, role) is None and (field := self._recognise(role)):
                self.fields[role] = field
        self.ids_repeat = self.tool.ids_repeat and self.fields.get("id") is self.tool.fields["id"]
        self.lists_in_cells = self._lists_in_cells()
        taken: dict[str, Any] = {role: name_of(self.fields.get(role)) or None for role in ROLES}
        self.columns = replace(given, **taken)

    def find(self, name: str) -> str | Field:
        """The column that a user means by `name`."""
        for field in (*self.tool.fields.values(), *self.tool.others):
            if name == name_of(field):
                return field
        if known := self.spelt(name):
            return known
        if all(several := [self.spelt(part) for part in name.split(",")]):
            return _side_by_side(several)
        if all(dig(record, name) is ABSENT for record in self._records):
            if self.origin.header:
                raise self.lacks(f"no column {name!r}")
            self.unseen.add(name)
        return name

    def lacks(self, what: str, fix: str = "") -> InputError:
        listed = [name if len(name) <= 80 else f"{name[:77]}..." for name in self.names[:_LISTED]]
        more = f" and {len(self.names) - _LISTED} more" if len(self.names) > _LISTED else ""
        columns = f"Its columns are: {', '.join(listed) or 'none'}{more}."
        return InputError(" ".join(filter(None, (f"{self.origin.name} has {what}.", fix, columns))))

    def lacks_texts(self, *roles: str) -> InputError:
        what = " and ".join(f"no {role}s" for role in roles)
        options = " and ".join(f"`{role}=COLUMN`" for role in roles)
        return self.lacks(what, f"If they are there under another name, give {options}.")

    def check(self, texts: bool) -> None:
        """Refuse a choice that would be a guess and, if `texts` are needed, a file without them."""
        if self._holds_promptfoo_verdicts(texts):
            raise InputError(
                f"{self.origin.name} is promptfoo's CSV, whose cells mix each response with its "
                "verdict and the reference. Export JSON instead: promptfoo eval -o results.json."
            )
        for role, rivals in self._rivals.items():
            raise InputError(
                f"In {self.origin.name} the {role} could be {' or '.join(rivals[:_LISTED])}. "
                f"Choose with `{role}=COLUMN`."
            )
        if texts and (missing := self.missing()):
            raise self.lacks_texts(*missing)

    def failures(self, records: list[Record]) -> list[bool]:
        """For each record, whether the system failed on it. Empty if the file cannot say."""
        if self.tool.failed:
            return list(map(self.tool.failed, records))
        if "response" not in self.fields or not any(map(methodcaller("get", _ERROR), records)):
            return []
        responses = column(records, self.fields["response"])
        return [
            values.word(record.get(_ERROR)) not in _NO_ERROR and not values.text(said).strip()
            for record, said in zip(records, responses, strict=True)
        ]

    def missing(self) -> list[str]:
        return [role for role in ("response", "reference") if role not in self.fields]

    def spelt(self, name: str) -> str:
        """A column's name as the file spells it, or blank if it has none such."""
        alike = [known for known in self.names if known == name] or [
            known for known in self.names if plain(known) == plain(name)
        ]
        if len(alike) > 1:
            raise InputError(f"{self.origin.name} has several columns named {name}; rename one.")
        return alike[0] if alike else ""

    def _holds_promptfoo_verdicts(self, texts: bool) -> bool:
        response = self.fields.get("response")
        for field in [response] if response else self.names if texts else []:
            cells = [found for v in column(self._records, field) if (found := values.text(v))]
            if self.origin.header and cells and all(map(_PROMPTFOO_VERDICT.match, cells)):
                return True
        return False

    def _recognise(self, role: str) -> str | Field:
        if role in self.tool.fields:
            return self.tool.fields[role]
        taken = {*map(name_of, (self.label, *self.scores.values(), *self.fields.values()))}
        within = "" if role == "id" else self.tool.within
        free = [name for name in self.names if name not in taken and name.startswith(within)]
        found = [self.spelt(name) for name in usual(role, free)]
        if role == "reference" and (numbered := _numbered(free, found)):
            return _side_by_side(numbered)
        if role in ("reference", "response") and len(found) > 1:
            self._rivals[role] = found
            return ""
        if role == "group":  # A long `system` is a prompt, not the name of a system.
            found = [name for name in found if self._longest(name) <= _GROUP_CHARACTERS]
        return found[0] if found else ""

    def _longest(self, name: str) -> int:
        return max(len(values.text(value)) for value in column(self._records, name))

    def _lists_in_cells(self) -> bool:
        """Whether a reference such as `["a", "b"]` is a list of references, or one text."""
        if not (field := self.fields.get("reference")):
            return False
        if plain(name_of(field)).endswith("s"):
            return True
        references = column(self._records, field)
        responses = column(self._records, self.fields.get("response", ""))
        pairs = zip(references, responses, strict=True)
        answers = [values.holds_list(said) for cell, said in pairs if values.holds_list(cell)]
        if 2 * sum(answers) > len(answers):  # Lists are what these questions ask for.
            return False
        # JSON has lists of its own, so there it takes a whole column to suggest otherwise.
        return bool(self.origin.header) or len(answers) == sum(map(bool, references))


def name_of(field: str | Field | None) -> str:
    return field.name if isinstance(field, Field) else field or ""


def _side_by_side(names: list[str]) -> Field:
    return Field(", ".join(names), lambda record: [dig(record, name) for name in names])


def _numbered(names: list[str], found: list[str]) -> list[str]:
    """Columns such as `reference_1` and `reference_2`, with any plain `reference` beside them."""
    stems = {name: re.sub(r"[\s_-]*\d{1,3}$", "", name) for name in names}
    best = {plain(stem) for stem in found or usual("reference", list(stems.values()))}
    together = [name for name, stem in stems.items() if plain(stem) in best]
    return together if len(best) == 1 and len(together) > len(found) else []
