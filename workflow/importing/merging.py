"""Adding one file's rows to a workspace, which may know some of them already."""

from dataclasses import replace
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ...db import importing, rows
from ...db.batches import asked
from ...db.records import Answer, Row
from ...db.store import Store
from ...errors import InputError
from ..common.user import local_user
from .chunk import Chunk
from .columns import Columns
from .corrections import record_labels
from .layout import Layout, name_of
from .ready_scores import ReadyScores
from .row_ids import RowFinder, spellings
from .tools import CUTLINE
from .values import differ, quoted

_ANSWERS: tuple[Answer, ...] = get_args(Answer)
_CODES: dict[Answer | None, float] = {
    None: np.nan,
    **{answer: code for code, answer in enumerate(_ANSWERS)},
}


class Merge:
    """Call `add` for each chunk and then `finish`, all inside one transaction."""

    def __init__(self, store: Store, layout: Layout, given: Columns, run: str | None) -> None:
        self._store, self._layout, self._given, self._run = store, layout, given, run
        self._finder = RowFinder(store, run)
        self._other_ids = rows.has_group(store, run) if run else bool(self._finder.runs)
        """Whether a row may be here under another id than the one that it would now be given."""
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
        if self._run:
            chunk = replace(chunk, groups=[self._run] * len(chunk))
        if self._may_be_new(chunk) and self._append(chunk):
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

    def finish(self, ready: ReadyScores) -> None:
        self._finder.finish()
        if not self._numbers:
            return
        numbers = np.concatenate(self._numbers)
        listed = np.zeros(self._end, bool)
        listed[numbers] = True
        self.rows, self.new = int(listed.sum()), self._end - self._start
        if self.blank > 1 and not self._any_response:
            raise self._layout.lacks_texts("response")
        if self.new:
            name = self._layout.origin.name
            importing.record_file(self._store, name, self._start, self.new, self._run)
        while self._values:
            model = next(iter(self._values))
            found = self._by_row(model, numbers, np.concatenate(self._values.pop(model)))
            if model is None:
                self._write_labels(found)
            else:
                self.missing[model] = int(np.sum(listed & np.isnan(found)))
                self.replaced[model] = ready.add(model, name_of(self._layout.scores[model]), found)

    def _may_be_new(self, chunk: Chunk) -> bool:
        """Whether the rows are new unless their very ids are taken, which inserting finds out."""
        return not (self._layout.missing() or self._other_ids or self._finder.respelt(chunk.ids))

    def _append(self, chunk: Chunk) -> bool:
        """False, with nothing added, unless every id is new."""
        texts = chunk.questions, chunk.references, chunk.responses
        ids = [rows.id_in_run(self._run, id_) for id_ in chunk.ids] if self._run else chunk.ids
        if added := importing.append(self._store, self._end, ids, *texts, chunk.groups):
            self._end += len(chunk)
        return added

    def _sort_out(self, chunk: Chunk) -> NDArray[np.int64]:
        """Add the new rows and revisit the known ones. Returns the numbers of all."""
        numbers: list[int] = []
        new: list[int] = []
        again: list[int] = []
        added: dict[str, int] = {}
        for position, found in enumerate(self._finder.candidates(chunk.ids)):
            if found:
                numbers.append(
                    found[0] if len(found) == 1 else self._one_of(found, chunk, position)
                )
                again.append(position)
            else:
                key = min(spellings(chunk.ids[position]))
                (again if key in added else new).append(position)
                numbers.append(added.setdefault(key, self._end + len(new) - 1))
        if new and (missing := self._layout.missing()):
            place = f"{self._layout.origin.unit} {chunk.places[new[0]]}"
            lacking = self._layout.lacks_texts(*missing)
            raise InputError(f"{lacking} Without texts, every id must be known, unlike {place}.")
        if not self._append(chunk.take(new)):
            raise InputError(
                f"Other rows already have ids that start with {self._run}/. "
                "Give the run another name."
            )
        self._revisit(chunk.take(again), [numbers[position] for position in again])
        return np.array(numbers)

    def _one_of(self, numbers: list[int], chunk: Chunk, position: int) -> int:
        """The row that is meant by an id that several runs have."""
        id_, group = chunk.ids[position], chunk.groups[position]
        response = chunk.responses[position] if "response" in self._layout.fields else None
        return self._finder.only(id_, self._finder.choose(numbers, response, group)).number

    def _revisit(self, chunk: Chunk, numbers: list[int]) -> None:
        """Known rows must keep their texts, and gain a question or a group."""
        changed = []
        for old, new in zip(rows.stream(self._store, numbers), chunk.rows, strict=True):
            if old[2:] == new[2:]:
                continue
            self._compare(old, new)
            # A row that has been asked about is known to Label Studio by its texts.
            question = old.question or ("" if old.number in self._asked else new.question)
            regroup = self._given.group and old.group not in self._finder.runs
            group = (new.group or old.group) if regroup else (old.group or new.group)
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
                cause = f"id {quoted(new.id)} has a different {role}"
                texts = f"({quoted(' | '.join(before))}, not {quoted(' | '.join(after))})"
                where = "earlier in the file" if old.number >= self._start else "in the workspace"
                fix = "name a unique column with `id=`, or give it '' to make ids from the texts"
                if old.number < self._start:
                    another = "another name" if self._run else "a name"
                    fix = f"if this is a new run, give it {another} with `run=`; otherwise {fix}"
                raise self._layout.origin.fault(new.number, f"{cause} {where} {texts}; {fix}")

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
                f"{f'{model} scores' if model else 'labels'}. "
                "Keep one, or give `id=` the name '' to keep all."
            )
        return by_row

    def _write_labels(self, codes: NDArray[np.float64]) -> None:
        answered = np.flatnonzero(~np.isnan(codes))
        self.labelled = np.flatnonzero(np.isin(codes, (_CODES["match"], _CODES["mismatch"])))
        self.labels = len(self.labelled)
        answers = map(_ANSWERS.__getitem__, codes[answered].astype(np.uint8).tobytes())
        by_row = zip(answered.data, answers, strict=True)
        source = f"file:{self._layout.origin.name}"
        if self._layout.tool.name == CUTLINE:  # An export's labels are not one more person's votes.
            record_labels(self._store, dict(by_row), source, {})
        else:
            importing.add_answers(self._store, by_row, local_user(), source)
