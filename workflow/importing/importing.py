"""Bringing files' rows, scores and labels into a workspace."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

import numpy as np

from ...db import rows
from ...db.store import Store
from ...errors import InputError
from ..common.progress import Progress
from .chunk import Chunk
from .columns import Columns
from .import_result import Imported, ImportedFile
from .label_eligibility import steering
from .merging import Merge
from .source import Source
from .streams import File
from .thinning import Thinner

_Opened = tuple[Source, Iterator[Chunk]]


def import_files(
    store: Store, paths: Sequence[File], columns: Columns, max_rows: int | None, progress: Progress
) -> Imported:
    """Import every file or, if any is at fault, none."""
    if not paths:
        raise InputError("Name a file to import.")
    if max_rows is not None and max_rows < 1:
        raise InputError(f"--max-rows must be at least 1, not {max_rows}.")
    if not all(model.strip() for model in (*columns.scores, *columns.distances)):
        raise InputError("A score column needs a name for its model, as in MODEL=COLUMN.")
    with ExitStack() as stack:
        opened: Iterable[_Opened] = (_open(store, path, columns, progress) for path in paths)
        sampled_from = None
        if max_rows:
            thinner = stack.enter_context(Thinner(max_rows))
            opened = [(s, thinner.offer(chunks, not s.layout.ids_repeat)) for s, chunks in opened]
            sampled_from = thinner.seen if thinner.seen > max_rows else None
        with store.writing():
            files, labelled = [], []
            for source, chunks in opened:
                merge = Merge(store, source.layout, columns)
                for chunk in source.identified(chunks):
                    merge.add(chunk)
                merge.finish()
                files.append(_outcome(source, merge))
                labelled.append(merge.labelled)
            steer = steering(store, np.concatenate(labelled))
            return Imported(files, rows.count(store), sampled_from, steer)


def _open(store: Store, path: File, columns: Columns, progress: Progress) -> _Opened:
    source = Source(path, columns)
    layout = source.layout
    adds_columns = layout.scores or layout.label or columns.group
    layout.check(texts=not (adds_columns and "id" in layout.fields and rows.count(store)))

    def reported() -> Iterator[Chunk]:
        for chunk in source.chunks():
            yield chunk
            done, total = layout.origin.meter.megabytes()
            progress(f"Reading {layout.origin.name}{' (MB)' if total else ''}", done, total)

    return source, reported()


def _outcome(source: Source, merge: Merge) -> ImportedFile:
    layout = source.layout
    first = f"{layout.origin.unit} {source.first_unreferenced}" if source.unreferenced else None
    return ImportedFile(
        name=layout.origin.name,
        format=layout.format,
        encoding=layout.origin.encoding,
        columns=layout.columns,
        rows=merge.rows,
        new=merge.new,
        labels=merge.labels,
        blank_responses=merge.blank,
        read_as_lists=source.read_as_lists,
        no_reference=source.unreferenced,
        first_without_reference=first,
        missing_scores=merge.missing,
        replaced_scores=merge.replaced,
    )
