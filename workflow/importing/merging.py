"""Adding one file's rows to a workspace, which may know some of them already."""

from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ...db import importing, rows, scores, settings
from ...db.batches import asked
from ...db.records import Answer, Model, Row
from ...db.store import Store
from ...errors import InputError
from ..common.user import local_user
from .chunk import Chunk
from .columns import Columns
from .layout import Layout, name_of
from .values import differ, quoted

_ANSWERS: tuple[Answer, ...] = get_args(Answer)
_CODES: dict[Answer | None, float] = {
    None: np.nan,
    **{answer: code for code, answer in enumerate(_ANSWERS)},
}
_AT_ONCE = 2**15


class Merge:
    """Call `add` for each chunk and then `finish`, all inside one transaction."""

    def __init__(self, store: Store, layout: Layout, given: Columns) -> None:
        self._store, self._layout, self._given = store, layout, given
        self._start = self._end = rows.count(store)
        self._numbers: list[NDArray[np.int64]] = []
        self._values: dict[str | None, list[NDArray[np.float64]]] = {}
        """Each model's scores and, under None, the labels' codes."""
        self.rows = self.new = self.blank = self.labels = 0
        self.missing: dict[str, int] = {}
        self.replaced: dict[str, int] = {}
        self.labelled = np.empty(0, np.int64)
        self._any_response = False

    def add(self, chunk: Chunk) -> None:
        if not self._layout.missing() and self._append(chunk):
            self._numbers.append(np.arange(self._end - len(chunk), self._end))
        else:
            self._numbers.append(self._sort_out(chunk))
        for model, found in chunk.scores.items():
            self._values.setdefault(model, []).append(found)
        if self._layout.label:
            self._values.setdefault(None, []).append(np.array([_CODES[a] for a in chunk.labels]))
        if "response" in self._layout.fields:
            self.blank += len(chunk) - sum(map(bool, map(str.strip, chunk.responses)))
            self._any_response = self._any_response or any(chunk.responses)

    def finish(self) -> None:
        if not self._numbers:
            return
        numbers = np.concatenate(self._numbers)
        listed = np.zeros(self._end, bool)
        listed[numbers] = True
        self.rows, self.new = int(listed.sum()), self._end - self._start
        if self.blank > 1 and not self._any_response:
            raise self._layout.lacks_texts("response")
        if self.new:
            importing.record_file(self._store, self._layout.origin.name, self._start, self.new)
        while self._values:
            model = next(iter(self._values))
            found = self._by_row(model, numbers, np.concatenate(self._values.pop(model)))
            if model is None:
                self._write_labels(found)
            else:
                self._write_scores(model, found, listed)

    def _append(self, chunk: Chunk) -> bool:
        """False, with nothing added, unless every id is new."""
        texts = chunk.questions, chunk.references, chunk.responses
        if added := importing.append(self._store, self._end, chunk.ids, *texts, chunk.groups):
            self._end += len(chunk)
        return added

    def _sort_out(self, chunk: Chunk) -> NDArray[np.int64]:
        """Add the new rows and revisit the known ones. Returns the numbers of all."""
        known = rows.numbers_of(self._store, chunk.ids)
        new: list[int] = []
        again: list[int] = []
        for position, id_ in enumerate(chunk.ids):
            (again if id_ in known else new).append(position)
            known.setdefault(id_, self._end + len(new) - 1)
        if new and (missing := self._layout.missing()):
            place = f"{self._layout.origin.unit} {chunk.places[new[0]]}"
            lacking = self._layout.lacks_texts(*missing)
            raise InputError(f"{lacking} Without texts, every id must be known, unlike {place}.")
        numbers = np.array([known[id_] for id_ in chunk.ids])
        self._append(chunk.take(new))
        self._revisit(chunk.take(again), numbers[again].tolist())
        return numbers

    def _revisit(self, chunk: Chunk, numbers: list[int]) -> None:
        """Known rows must keep their texts, and gain a question or a group."""
        changed = []
        for old, new in zip(rows.stream(self._store, numbers), chunk.rows, strict=True):
            if old[2:] == new[2:]:
                continue
            self._compare(old, new)
            # A row that has been asked about is known to Label Studio by its texts.
            question = old.question or ("" if old.number in self._asked else new.question)
            group = (new.group or old.group) if self._given.group else (old.group or new.group)
            if (question, group) != (old.question, old.group):
                changed.append(old._replace(question=question, group=group))
        if changed:
            importing.amend(self._store, changed)

    def _compare(self, old: Row, new: Row) -> None:
        pairs = {
            "response": ([old.response], [new.response]),
            "reference": (old.references, new.references),
            "question": ([old.question or new.question], [new.question or old.question]),
        }
        for role, (before, after) in pairs.items():
            if role in self._layout.fields and differ(before, after):
                where = "earlier in the file" if old.number >= self._start else "in the workspace"
                raise self._layout.origin.fault(
                    new.number,
                    f"id {quoted(new.id)} has a different {role} {where} "
                    f"({quoted(' | '.join(before))}, not {quoted(' | '.join(after))}), and one "
                    "label cannot serve both; name a unique column with --id, or give --id '' "
                    "to make ids from the texts",
                )

    @cached_property
    def _asked(self) -> set[int]:
        return set(asked(self._store))

    def _by_row(
        self, model: str | None, numbers: NDArray[np.int64], found: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """A value for each row of the workspace. An id that the file repeats must agree."""
        given = ~np.isnan(found)
        numbers, found = numbers[given], found[given]
        by_row = np.full(self._end, np.nan)
        by_row[numbers] = found
        for number in numbers[by_row[numbers] != found][:1].tolist():
            id_ = next(rows.stream(self._store, [number])).id
            raise InputError(
                f"{self._layout.origin.name} lists id {quoted(id_)} more than once, with different "
                f"{f'{model} scores' if model else 'labels'}. Keep one, or keep all with --id ''."
            )
        return by_row

    def _write_scores(self, name: str, new: NDArray[np.float64], listed: NDArray[np.bool_]) -> None:
        old, given = scores.read(self._store, name), ~np.isnan(new)
        self.missing[name] = int(np.sum(listed & ~given))
        self.replaced[name] = int(np.sum(given & ~np.isnan(old) & (old != new)))
        changed = np.flatnonzero(given & (old != new))
        model = Model(name, {"kind": "imported"}, name in self._given.distances)
        # There is always a part, so that a model is registered even if it has no score.
        for part in np.array_split(changed, 1 + len(changed) // _AT_ONCE):
            scores.write(self._store, model, part, new[part])
        settings.put(self._store, f"column:{name}", name_of(self._layout.scores[name]))

    def _write_labels(self, codes: NDArray[np.float64]) -> None:
        answered = np.flatnonzero(~np.isnan(codes))
        self.labelled = np.flatnonzero(np.isin(codes, (_CODES["match"], _CODES["mismatch"])))
        self.labels = len(self.labelled)
        answers = map(_ANSWERS.__getitem__, codes[answered].astype(np.uint8).tobytes())
        by_row = zip(answered.data, answers, strict=True)
        importing.add_answers(self._store, by_row, local_user(), f"file:{self._layout.origin.name}")
