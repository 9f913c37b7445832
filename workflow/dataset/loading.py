"""Building the statistics' `Pool` from a workspace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...db import batches, labels, rows, scores, settings
from ...db.records import Model, StoredBatch
from ...db.store import Store
from ..scorers.registry import traits_of
from ..scorers.text_features import FEATURES
from ..scoring.sample import Sample, numbered, read_sample
from ..stats.pool import UNDECIDED, UNLABELLED, Batch, Bools, Floats, Ints, Pool, PoolModel
from ..stats.subsample import LIMIT
from .blend_inputs import score_inputs, text_inputs
from .text_features import describe

_MOST_ANSWERS = 20


@dataclass(frozen=True)
class _Texts:
    """The slow part of a pool, which labels do not change."""

    numbers: Ints
    read: Bools
    features: Floats
    topics: Floats
    text_ids: Ints
    question_ids: Ints


class PoolLoader:
    """Loads a workspace's pool, and reads the texts again only when the rows have changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sample: tuple[int, Sample] | None = None
        self._texts: _Texts | None = None

    def load(self) -> tuple[Pool, settings.Revision]:
        store = self._store
        with store.reading():
            revision = settings.revision(store)
            if self._sample is None or self._sample[0] != revision.rows:
                self._sample, self._texts = (revision.rows, read_sample(store)), None
            sample = self._sample[1]
            decisions, stored = labels.decisions(store), batches.read(store)
            own = np.full(len(sample.keys), UNLABELLED)
            own[decisions.rows] = np.where(decisions.labels < 0, UNDECIDED, decisions.labels)
            read = sample.uniform | sample.of_groups
            member = read | (own != UNLABELLED)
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
            blended = score_inputs(store, numbers)
            spans = [span for _, span in rows.files(store)]

        texts = self._read_texts(numbers, read[numbers], len(sample.group_names))
        shared = own.copy()
        shared[numbers] = _share_among_copies(own[numbers], texts.text_ids)
        files, whole = _labelled_files(spans, own, shared, stored)
        pool = Pool(
            models=tuple(map(_pool_model, models)),
            scores=matrix,
            features=texts.features[:, [name.startswith("words/") for name in FEATURES]],
            topics=texts.topics,
            text_ids=texts.text_ids,
            groups=sample.groups[numbers],
            group_names=sample.group_names,
            numbers=numbers,
            subsample=sample.uniform[numbers],
            weights=_weights(sample, member, whole)[numbers],
            labels=shared[numbers],
            batches=(
                *(_whole_batch(span, whole, numbers) for span in files),
                *(_pool_batch(batch, numbers) for batch in stored),
            ),
            blend_inputs=text_inputs(texts.features, texts.text_ids) | blended,
            questions=texts.question_ids,
            sample_keys=sample.keys[numbers],
        )
        return pool, revision

    def _read_texts(self, numbers: Ints, read: Bools, groups: int) -> _Texts:
        """Rows that are not `read` have no features, and count as having texts of their own."""
        known = self._texts
        if known and np.array_equal(known.numbers, numbers) and np.array_equal(known.read, read):
            return known
        hashes: list[tuple[int, int, bool]] = []
        for row in rows.stream(self._store, numbers[read].tolist()):
            question = hash((row.question, row.references))
            hashes.append((hash((question, row.response)), question, bool(row.question)))
        # Numbered by first appearance, since hashes differ from one process to the next.
        texts, questions = (numbered(found[i] for found in hashes)[0] for i in (0, 1))
        stated = np.array([found[2] for found in hashes], dtype=bool)
        questions = _question_ids(questions, stated, texts, groups)
        first = np.unique(texts, return_index=True)[1]
        features, topics = describe(self._store, numbers[read][first])
        self._texts = _Texts(
            numbers,
            read,
            features,
            topics,
            _with_unread(texts, read),
            _with_unread(questions, read),
        )
        return self._texts


def _question_ids(questions: Ints, stated: Bools, texts: Ints, groups: int) -> Ints:
    """Where no question is stated, the references stand for it, unless they recur too often.

    A reference such as "yes" or "B" belongs to many questions, so only copies share an id there.
    """
    recurring = ~stated & (np.bincount(questions)[questions] > max(_MOST_ANSWERS, 2 * groups))
    return numbered(np.where(recurring, -1 - texts, questions).tolist())[0]


def _with_unread(ids: Ints, read: Bools) -> Ints:
    """Extend the ids of the rows that were read with a new one for each other row."""
    extended: Ints = np.cumsum(~read) + ids.max(initial=-1)
    extended[read] = ids
    return extended


def _share_among_copies(own: Ints, texts: Ints) -> Ints:
    """Give each row that has no label the majority label of the rows with the same texts."""
    matches, mismatches, undecided = (
        np.bincount(texts, weights=own == value)[texts] for value in (1, 0, UNDECIDED)
    )
    unsettled = np.where(matches + undecided > 0, UNDECIDED, UNLABELLED)
    return np.where(own >= 0, own, np.where(matches != mismatches, matches > mismatches, unsettled))


def covered(own: Ints) -> bool:
    """Whether a file is wholly labelled, give or take a few blanks."""
    return bool(np.count_nonzero(own < 0) <= max(0.02 * len(own), min(5, 0.1 * len(own))))


def _labelled_files(
    spans: list[range], own: Ints, shared: Ints, stored: Sequence[StoredBatch]
) -> tuple[list[range], Bools]:
    """The wholly labelled files, and their labelled rows.

    A new run is one of them if the user has labelled just the rows in which it differs.
    """
    volunteered, whole, files = own >= 0, np.zeros(len(own), dtype=bool), []
    for batch in stored:
        volunteered[list(batch.rows)] = False
    for span in spans:
        part = slice(span.start, span.stop)
        given = own[part] if covered(own[part]) or not volunteered[part].any() else shared[part]
        if covered(given):
            files.append(span)
            whole[part] = given >= 0
    return files, whole


def _weights(sample: Sample, member: Bools, whole: Bools) -> Floats:
    """Stratified weights: a group with a sample of its own is one stratum, and the rest another.

    Rows of a wholly labelled file, and members from outside the samples, stand for themselves.
    """
    sampled = sample.uniform | sample.of_groups
    alone = whole | (member & ~sampled)
    groups = sample.groups + 1
    strata = groups * (np.bincount(groups, sample.of_groups) > 0)[groups]
    sizes, found = np.bincount(strata, ~alone), np.bincount(strata, sampled & ~alone)
    return np.where(alone, 1.0, (sizes / np.maximum(found, 1))[strata])


def _pool_model(model: Model) -> PoolModel:
    return PoolModel(model.name, model.distance, traits_of(model.identity).expense)


def _whole_batch(span: range, whole: Bools, numbers: Ints) -> Batch:
    positions = np.searchsorted(numbers, span.start + np.flatnonzero(whole[span.start : span.stop]))
    horizon = int(np.searchsorted(numbers, span.stop))
    return Batch("whole", positions, np.broadcast_to(1.0, len(positions)), horizon)


def _pool_batch(batch: StoredBatch, numbers: Ints) -> Batch:
    positions = np.searchsorted(numbers, batch.rows)
    horizon = int(np.searchsorted(numbers, batch.horizon))
    asked = np.isin(batch.rows, batch.asked) if batch.kind == "drawn" else None
    return Batch(batch.kind, positions, np.array(batch.probabilities), horizon, batch.plan, asked)
