"""Finding the rows that a file or a program means by its ids.

A run's rows are stored as `RUN/ID`, so a bare id may stand for a row in each run. And pandas
writes the id 7 as 7.0 in a column that has a blank, so those two are one id.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from ...db import rows
from ...db.records import Row
from ...db.store import Store
from ...errors import InputError
from .values import differ, quoted

_WHOLE_NUMBER = re.compile(r"(.*/)?-?\d+(\.0)?")


class AmbiguousIdError(InputError):
    def __init__(self, id_: str, candidates: Sequence[Row]) -> None:
        listed = ", ".join(row.id for row in candidates[:5])
        super().__init__(
            f"The id {quoted(id_)} is in several runs ({listed}), so nothing was stored. "
            "Name the run with `run=`, or use those full ids."
        )


def spellings(id_: str) -> list[str]:
    """The id, followed by its other spelling if it is a whole number."""
    if not (id_[-1:].isdigit() and _WHOLE_NUMBER.fullmatch(id_)):
        return [id_]
    return [id_, id_[:-2] if id_.endswith(".0") else f"{id_}.0"]


class RowFinder:
    """Looks ids up in one run or, without a name, in the whole workspace."""

    def __init__(self, store: Store, run: str | None = None) -> None:
        self._store, self.run, self.runs = store, run, rows.runs(store)
        self.within_runs = bool(run) and self.runs != [run]
        """Whether some lookup was confined to some of the runs, or met several."""
        self._prefixes = tuple(rows.id_in_run(name, "") for name in ([run] if run else self.runs))
        self._doubt: AmbiguousIdError | None = None
        self._seen_full_id = False
        self._seen_point = False

    @classmethod
    def of_known_run(cls, store: Store, run: str | None) -> "RowFinder":
        if run is not None and run not in (runs := rows.runs(store)):
            raise InputError(f"There is no run {run!r}. Known: {', '.join(runs) or 'none'}.")
        return cls(store, run)

    def respelt(self, ids: Iterable[str]) -> bool:
        """Whether any of these ids might be stored as 7 for 7.0, or the other way round."""
        self._seen_point = self._seen_point or ".0\n" in "\n".join((*ids, ""))
        return self._seen_point or self._stored_point

    def candidates(self, ids: Sequence[str]) -> list[list[int]]:
        """For each id, the numbers of the rows it may mean. One with that very id is first."""
        spelt = [*map(spellings, ids)] if self.respelt(ids) else [[id_] for id_ in ids]
        found: list[list[int]] = [[] for _ in ids]
        for prefix in ("", *self._prefixes):
            wanted = [prefix + each for several in spelt for each in several]
            if known := rows.numbers_of(self._store, wanted, self.run):
                for numbers, several in zip(found, spelt, strict=True):
                    numbers += [known[prefix + s] for s in several if prefix + s in known][:1]
        if self._prefixes and not self._seen_full_id:
            self._seen_full_id = any(id_.startswith(self._prefixes) for id_ in ids)
        return found

    def choose(
        self, numbers: list[int], response: str | None = None, group: str | None = None
    ) -> list[Row]:
        """Among several candidates, those that fit the response and the group, if any do."""
        found = list(rows.stream(self._store, numbers))
        found = [row for row in found if row.group == group] or found
        if response is not None:
            found = [row for row in found if not differ([row.response], [response])] or found
        return found

    def only(self, id_: str, candidates: list[Row]) -> Row:
        """The one row that an id means.

        Rows from before the first run keep their bare ids. Such an id is ambiguous unless the
        file uses full ids elsewhere, which is known only at `finish`.
        """
        if len(candidates) > 1:
            if candidates[0].id not in spellings(id_):
                raise AmbiguousIdError(id_, candidates)
            self._doubt = self._doubt or AmbiguousIdError(id_, candidates)
        return candidates[0]

    def twins(self, id_: str, candidates: list[Row]) -> list[Row]:
        """The rows that a label is for: every candidate, if they all have the same texts."""
        same = len({row.key for row in candidates}) == 1
        self.within_runs = self.within_runs or (same and len(candidates) > 1)
        return candidates if same else [self.only(id_, candidates)]

    def finish(self) -> None:
        if self._doubt and not self._seen_full_id:
            raise self._doubt

    @cached_property
    def _stored_point(self) -> bool:
        return rows.any_id_ends_with(self._store, ".0")
