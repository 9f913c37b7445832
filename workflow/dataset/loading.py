"""Building the statistics' `Pool` from a workspace."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ...db import batches, labels, rows, scores, settings
from ...db.records import Model, Row, StoredBatch
from ...db.store import Store
from ..stats.pool import UNDECIDED, UNLABELLED, Batch, Bools, Floats, Ints, Pool, PoolModel
from ..stats.subsample import LIMIT, subsample
from .text_features import describe

_EXPENSE = {"lexical": 0.0, "local": 1.0, "st": 2.0, "imported": 3.0}
_PAID = 4.0

T = TypeVar("T")


@dataclass(frozen=True)
class _Texts:
    """The slow part of a pool, which labels do not change."""

    revision: int
    numbers: Ints
    read: Bools
    features: Floats
    topics: Floats
    texts: Ints
    groups: Ints
    group_names: tuple[str, ...]


class PoolLoader:
    """Loads a workspace's pool, and reads the texts again only when the rows have changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._texts: _Texts | None = None

    def load(self) -> tuple[Pool, settings.Revision]:
        store = self._store
        with store.reading():
            revision, size = settings.revision(store), rows.count(store)
            decisions, stored = labels.decisions(store), batches.read(store)
            own = np.full(size, UNLABELLED)
            own[decisions.rows] = np.where(decisions.labels < 0, UNDECIDED, decisions.labels)
            sampled = np.zeros(size, dtype=bool)
            sampled[subsample(size)] = True
            member, read = sampled | (own != UNLABELLED), sampled.copy()
            for batch in stored:
                member[list(batch.rows)] = True
                read[list(batch.rows)] |= batch.kind == "drawn"
            if np.count_nonzero(member & ~read) <= LIMIT:
                read = member
            numbers = np.flatnonzero(member)
            models = scores.models(store)
            matrix = np.empty((len(numbers), len(models)))
            for column, model in enumerate(models):
                matrix[:, column] = scores.read(store, model.name)[numbers]
                matrix[:, column] *= -1 if model.distance else 1
            files = [span for _, span in rows.files(store) if covered(own[span.start : span.stop])]

        whole = np.zeros(size, dtype=bool)
        for span in files:
            whole[span.start : span.stop] = own[span.start : span.stop] >= 0
        texts = self._read_texts(numbers, read[numbers], revision.rows)
        pool = Pool(
            models=tuple(map(_pool_model, models)),
            scores=matrix,
            features=texts.features,
            topics=texts.topics,
            text_ids=texts.texts,
            groups=texts.groups,
            group_names=texts.group_names,
            numbers=numbers,
            subsample=sampled[numbers],
            weights=_weights(sampled, whole | (member & ~sampled))[numbers],
            labels=share_among_twins(own[numbers], texts.texts),
            batches=(
                *(_whole_batch(span, whole, numbers) for span in files),
                *(_pool_batch(batch, numbers) for batch in stored),
            ),
        )
        return pool, revision

    def _read_texts(self, numbers: Ints, read: Bools, revision: int) -> _Texts:
        """Rows that are not `read` have no hints, and count as having texts of their own."""
        known = self._texts
        if (
            known
            and known.revision == revision
            and np.array_equal(known.numbers, numbers)
            and np.array_equal(known.read, read)
        ):
            return known
        hashes: list[int] = []
        groups: list[str | None] = []

        def noted() -> Iterator[Row]:
            for row in rows.stream(self._store, numbers[read].tolist()):
                hashes.append(hash((row.question, row.references, row.response)))
                groups.append(row.group)
                yield row

        features, topics = describe(noted())
        texts = np.cumsum(~read) + len(set(hashes)) - 1
        texts[read] = _numbered(hashes)[0]  # The hashes differ from one process to the next.
        first = np.unique(texts[read], return_index=True)[1]
        features, topics = (found[first].astype(np.float16) for found in (features, topics))
        if read.all() or not any(groups):
            codes = np.full(len(numbers), -1)
            codes[read], names = _numbered(groups)
        else:
            codes, names = _numbered(rows.groups(self._store))
            codes = codes[numbers]
        self._texts = _Texts(revision, numbers, read, features, topics, texts, codes, names)
        return self._texts


def _numbered(values: Iterable[T | None]) -> tuple[Ints, tuple[T, ...]]:
    """Each value's number by first appearance, with -1 for None, and the values so numbered."""
    seen: dict[T, int] = {}
    codes = (-1 if value is None else seen.setdefault(value, len(seen)) for value in values)
    return np.fromiter(codes, np.int64), tuple(seen)


def share_among_twins(own: Ints, texts: Ints) -> Ints:
    """Give each row that has no label the majority label of the rows with the same texts."""
    matches, mismatches, undecided = (
        np.bincount(texts, weights=own == value)[texts] for value in (1, 0, UNDECIDED)
    )
    unsettled = np.where(matches + undecided > 0, UNDECIDED, UNLABELLED)
    return np.where(own >= 0, own, np.where(matches != mismatches, matches > mismatches, unsettled))


def covered(own: Ints) -> bool:
    """Whether a file is wholly labelled, give or take a few blanks."""
    return bool(np.count_nonzero(own < 0) <= max(0.02 * len(own), min(5, 0.1 * len(own))))


def _weights(sampled: Bools, alone: Bools) -> Floats:
    """The rows marked `alone` stand for themselves, and the subsample for all the others."""
    return np.where(alone, 1.0, np.sum(~alone) / (np.sum(sampled & ~alone) or 1))


def _pool_model(model: Model) -> PoolModel:
    return PoolModel(model.name, model.distance, _EXPENSE.get(model.identity["kind"], _PAID))


def _whole_batch(span: range, whole: Bools, numbers: Ints) -> Batch:
    positions = np.searchsorted(numbers, span.start + np.flatnonzero(whole[span.start : span.stop]))
    horizon = int(np.searchsorted(numbers, span.stop))
    return Batch("whole", positions, np.broadcast_to(1.0, len(positions)), horizon)


def _pool_batch(batch: StoredBatch, numbers: Ints) -> Batch:
    positions = np.searchsorted(numbers, batch.rows)
    horizon = int(np.searchsorted(numbers, batch.horizon))
    return Batch(batch.kind, positions, np.array(batch.probabilities), horizon, batch.plan)
