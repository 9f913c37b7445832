"""Building the statistics' `Pool` from a workspace."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..db import batches, labels, rows, scores, settings
from ..db.records import Model, Row, StoredBatch
from ..db.store import Store
from .features import describe
from .pool import UNDECIDED, UNLABELLED, Batch, Bools, Floats, Ints, Pool, PoolModel
from .subsample import subsample

_EXPENSE = {"lexical": 0.0, "local": 1.0, "st": 2.0, "imported": 3.0}
_PAID = 4.0


@dataclass(frozen=True)
class _Texts:
    """The slow part of a pool, which labels do not change."""

    revision: int
    numbers: Ints
    features: Floats
    topics: Ints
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
            member = sampled | (own != UNLABELLED)
            for batch in stored:
                member[list(batch.rows)] = True
            numbers = np.flatnonzero(member)
            models = scores.models(store)
            matrix = np.empty((len(numbers), len(models)))
            for column, model in enumerate(models):
                matrix[:, column] = scores.read(store, model.name)[numbers]
                matrix[:, column] *= -1 if model.distance else 1
            files = [span for _, span in rows.files(store) if _covered(own[span.start : span.stop])]

        whole = np.zeros(size, dtype=bool)
        for span in files:
            whole[span.start : span.stop] = own[span.start : span.stop] >= 0
        texts = self._read_texts(numbers, revision.rows)
        pool = Pool(
            models=tuple(map(_pool_model, models)),
            scores=matrix,
            features=texts.features,
            topics=texts.topics,
            texts=texts.texts,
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

    def _read_texts(self, numbers: Ints, revision: int) -> _Texts:
        known = self._texts
        if known and known.revision == revision and np.array_equal(known.numbers, numbers):
            return known
        hashes, groups = np.empty_like(numbers), np.empty_like(numbers)
        names: dict[str, int] = {}

        def noted() -> Iterator[Row]:
            for i, row in enumerate(rows.stream(self._store, numbers.tolist())):
                hashes[i] = hash((row.question, row.references, row.response))
                groups[i] = -1 if row.group is None else names.setdefault(row.group, len(names))
                yield row

        features, topics = describe(noted())
        # Hashes differ from one process to the next, so texts are numbered by first appearance.
        _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        texts = np.argsort(np.argsort(first))[inverse]
        self._texts = _Texts(revision, numbers, features, topics, texts, groups, tuple(names))
        return self._texts


def share_among_twins(own: Ints, texts: Ints) -> Ints:
    """Give each row that has no label the majority label of the rows with the same texts."""
    matches, mismatches, undecided = (
        np.bincount(texts, weights=own == value)[texts] for value in (1, 0, UNDECIDED)
    )
    unsettled = np.where(matches + undecided > 0, UNDECIDED, UNLABELLED)
    return np.where(own >= 0, own, np.where(matches != mismatches, matches > mismatches, unsettled))


def _covered(own: Ints) -> bool:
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
    return Batch("whole", positions, np.ones(len(positions)), horizon)


def _pool_batch(batch: StoredBatch, numbers: Ints) -> Batch:
    positions = np.searchsorted(numbers, batch.rows)
    horizon = int(np.searchsorted(numbers, batch.horizon))
    return Batch(batch.kind, positions, np.array(batch.probabilities), horizon, batch.plan)
