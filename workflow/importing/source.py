"""A file's rows, scores and labels, read without a workspace."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any, TypeVar

import numpy as np
import orjson

from ...errors import InputError
from . import values
from .chunk import Chunk
from .columns import Columns
from .frames import Frame
from .layout import Layout, name_of
from .pages import Page, read_pages
from .records import ABSENT, Field, PlacedError, Wanted, column
from .score_values import ScoreReader
from .streams import File

T = TypeVar("T")

_ANY = Columns()
_PREVIEWED = 5


class Source:
    """One pass over a file. Making it reads the first page, and so settles the columns."""

    def __init__(self, path: File | Frame, columns: Columns) -> None:
        pages = read_pages(path, Wanted(columns.recognises, columns.sheet))
        self.first = next(pages)
        self.pages = chain([self.first], pages)
        self.layout = Layout(self.first, columns)
        self.unreferenced = 0
        """How many rows were left out for want of a reference."""
        self.first_unreferenced = 0
        self.read_as_lists = 0
        """How many rows had their references spelt as a list inside a text."""
        self.failed = 0
        """How many rows were left out because the system gave an error instead of a response."""
        self.labels = values.LabelReader(columns.match)
        self._scores: defaultdict[str, ScoreReader] = defaultdict(ScoreReader)
        self._times_seen: dict[int, int] = {}

    def chunks(self, keep_unreferenced: bool = False) -> Iterator[Chunk]:
        """Rows without an id have a blank one, until `identified` gives them theirs."""
        kept = 0
        for chunk in map(self.chunk, map(self._succeeded, self.pages)):
            if "reference" in self.layout.fields and not keep_unreferenced:
                chunk = self._referenced(chunk)
            if len(chunk):
                kept += len(chunk)
                yield chunk
        if self.layout.unseen:
            raise self.layout.lacks(f"no column {min(self.layout.unseen)!r}")
        self.labels.finish()
        if self.failed and not (kept or self.unreferenced):
            raise InputError(f"Every row of {self.layout.origin.name} ended in an error.")
        if not kept:
            raise self.layout.lacks_texts("reference")

    def identified(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Give rows that lack an id one made from their texts, and number the repeats."""
        for c in chunks:
            if all(c.ids) and not self.layout.ids_repeat:
                yield c
            else:
                ids = map(self._made_id, c.ids, c.questions, c.references, c.responses, c.groups)
                yield replace(c, ids=list(ids))

    def notes(self) -> list[str]:
        """What was left unread, once `chunks` has run out. Each follows the file's name."""
        notes = []
        if self.failed:
            rows = f"{self.failed:,} row{'s' * (self.failed != 1)}"
            notes.append(f"left out {rows} that ended in an error.")
        if unread := self.layout.origin.unread:
            notes.append(
                f"did not read the rows in {', '.join(unread[:20])}; choose with `sheet=`."
            )
        if words := self.labels.mismatches:
            notes.append(f"took {', '.join(words[:20])} to mean a mismatch.")
        return notes

    def chunk(self, page: Page) -> Chunk:
        layout, field = self.layout, self.layout.fields.get
        return Chunk(
            page.places,
            self.read(page, field("id"), values.names),
            self.read(page, field("question"), values.texts),
            self.read(page, field("reference"), self.references, required=True),
            self.read(page, field("response"), values.texts, required=True),
            self.read(page, field("group"), values.groups),
            self.read(page, layout.label, self.labels),
            {name: self.read(page, f, self._scores[name]) for name, f in layout.scores.items()},
        )

    def read(
        self,
        page: Page,
        field: str | Field | None,
        convert: Callable[[list[Any]], T],
        required: bool = False,
    ) -> T:
        """A page's column, converted. A fault names the row and the column."""
        raw = column(page.records, field) if field else [""] * len(page.records)
        unseen = self.layout.unseen
        if field in unseen and any(value is not ABSENT for value in raw):
            unseen.remove(name_of(field))
        if required and field in unseen:
            raise self.layout.lacks(f"no column {field!r}")
        try:
            if required and ABSENT in raw:
                raise PlacedError(raw.index(ABSENT), "is missing")
            return convert(raw)
        except PlacedError as error:
            cause = f"{name_of(field)} {error}"
            raise page.origin.fault(page.places[error.place], cause) from error

    def _succeeded(self, page: Page) -> Page:
        failed = self.layout.failures(page.records)
        if not any(failed):
            return page
        self.failed += sum(failed)
        kept = [not each for each in failed]
        return Page(page.origin, [*compress(page.places, kept)], [*compress(page.records, kept)])

    def references(self, raw: list[Any]) -> list[tuple[str, ...]]:
        if self.layout.lists_in_cells and (lists := sum(map(values.holds_list, raw))):
            self.read_as_lists += lists
            raw = values.unlisted(raw)
        return values.references(raw)

    def _made_id(self, own: str, *texts: Any) -> str:
        if own and not self.layout.ids_repeat:
            return own
        digest = hashlib.blake2b(orjson.dumps((own, texts)), digest_size=8).hexdigest()
        key = int(digest, 16)
        time = self._times_seen[key] = self._times_seen.get(key, 0) + 1
        name = f"{own}-{digest[:8]}" if own else digest
        return name if time == 1 else f"{name}-{time}"

    def _referenced(self, chunk: Chunk) -> Chunk:
        if all(chunk.references):
            return chunk
        kept = [position for position, found in enumerate(chunk.references) if found]
        self.first_unreferenced = (
            self.first_unreferenced or chunk.places[chunk.references.index(())]
        )
        self.unreferenced += len(chunk) - len(kept)
        return chunk.take(kept)


@dataclass(frozen=True)
class Preview:
    format: str
    names: list[str]
    records: list[dict[str, str]]
    columns: Columns
    """As recognised, with None for a role that no column plainly has."""
    numeric: list[str]


def preview(path: File, columns: Columns = _ANY) -> Preview:
    source = Source(path, columns)
    layout, records = source.layout, source.first.records
    roles = [name for name in layout.columns.named() if name not in layout.unseen]
    names = list(dict.fromkeys([*layout.names, *roles]))
    fields = {name_of(field): field for field in layout.fields.values()}
    cells = {name: column(records[:100], fields.get(name, name)) for name in names}
    shown = [
        {name: values.text(found[place]) for name, found in cells.items()}
        for place in range(min(len(records), _PREVIEWED))
    ]
    numeric = [name for name in names if name not in fields and _numeric(cells[name])]
    return Preview(layout.format, names, shown, layout.columns, numeric)


def _numeric(cells: list[Any]) -> bool:
    try:
        return bool(np.isfinite(ScoreReader()(cells)).any())
    except PlacedError:
        return False
