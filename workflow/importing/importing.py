"""Bringing files' rows, scores and labels into a workspace."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...db import rows
from ...db.store import Store
from ...errors import InputError
from ..common.progress import Progress
from . import runs
from .chunk import Chunk
from .columns import Columns
from .frames import Frame
from .import_result import Imported, ImportedFile
from .label_eligibility import steering
from .merging import Merge
from .ready_scores import ReadyScores, check_names
from .source import Source
from .streams import File
from .thinning import Thinner

_Opened = tuple[Source, Iterator[Chunk]]


def import_files(
    store: Store,
    paths: Sequence[File | Frame],
    columns: Columns,
    run: str | None,
    max_rows: int | None,
    progress: Progress,
) -> Imported:
    """Import every file or, if any is at fault, none."""
    run = None if run is None else runs.run_name(run)
    if run and columns.group:
        raise InputError("A run is one group, so give `run=` or `group=`, not both.")
    if columns.match and not columns.label:
        raise InputError("`match=` is about a column of labels; name that with `label=`.")
    check_names(store, columns)
    with ExitStack() as stack:
        opened: Iterable[_Opened] = (_open(store, path, columns, progress) for path in paths)
        sampled_from = None
        if max_rows:
            thinner = stack.enter_context(Thinner(max_rows))
            opened = [(s, thinner.offer(chunks, not s.layout.ids_repeat)) for s, chunks in opened]
            sampled_from = thinner.seen if thinner.seen > max_rows else None
        with store.writing():
            new_run = run if run not in rows.runs(store) else None
            notes = _adopt(store, new_run, paths, columns) if new_run else []
            files, labelled, ready = [], [], ReadyScores(store, columns)
            for source, chunks in opened:
                merge = Merge(store, source.layout, columns, run)
                for chunk in source.identified(chunks):
                    merge.add(chunk)
                merge.finish(ready)
                files.append(_outcome(source, merge, run))
                labelled.append(merge.labelled)
            rescored = list(ready.write())
            if new_run and not notes:
                notes = runs.name_earlier_rows(store)
            steer = steering(store, np.concatenate(labelled))
            return Imported(files, rows.count(store), sampled_from, steer, rescored, notes)


def _adopt(store: Store, run: str, paths: Sequence[File | Frame], columns: Columns) -> list[str]:
    """This reads each file once more, so it passes over pipes and frames."""
    known = {name for name, _ in rows.files(store)}
    files = [Path(path).expanduser() for path in paths if not isinstance(path, Frame)]
    sources = (Source(file, columns) for file in files if file.name in known and file.is_file())
    return [note for source in sources for note in runs.adopt(store, run, source)]


def _open(store: Store, path: File | Frame, columns: Columns, progress: Progress) -> _Opened:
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


def _outcome(source: Source, merge: Merge, run: str | None) -> ImportedFile:
    layout = source.layout
    first = f"{layout.origin.unit} {source.first_unreferenced}" if source.unreferenced else None
    return ImportedFile(
        name=layout.origin.name,
        format=layout.format,
        encoding=layout.origin.encoding,
        columns=replace(layout.columns, group=None) if run else layout.columns,
        run=run,
        rows=merge.rows,
        new=merge.new,
        labels=merge.labels,
        blank_responses=merge.blank,
        read_as_lists=source.read_as_lists,
        no_reference=source.unreferenced,
        first_without_reference=first,
        missing_scores=merge.missing,
        replaced_scores=merge.replaced,
        errors=source.failed,
        remarks=source.notes(),
    )
