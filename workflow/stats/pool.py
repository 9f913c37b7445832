"""Everything that sampling and calibration may know, as arrays.

A workspace and the simulator both build a `Pool`, so both run the same statistics.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MATCH, MISMATCH = 1, 0
UNLABELLED = -1
UNDECIDED = -2
"""Asked about, but skipped, marked unsure or tied. Such a row is not asked about again."""

COMPLETE = 0.95
"""A model that has scored this share of the rows describes them all."""
_PREFIX_COMPLETE, _SHORTEST_PREFIX = 0.98, 100


@dataclass(frozen=True)
class PoolModel:
    name: str
    distance: bool = False
    """Whether users see lower values as closer. The pool holds such values negated."""
    expense: float = 1.0
    """Orders models by what they cost to run: 0 for lexical scores, more for paid ones."""
    fitted: bool = False
    """Whether the scores were fitted on the pool's own labels, as the blend's are. A labelled row
    then holds its leave-one-out score."""


@dataclass(frozen=True)
class Batch:
    """Rows whose chance of being chosen is known, so that their labels count toward figures."""

    kind: Literal["drawn", "random", "whole"]
    """Drawn by Cutline, declared a uniform sample by the user, or a whole labelled file."""
    rows: Ints
    """Positions in the pool, in the order of asking. Some may not have been answered yet, and
    some needed no asking because their texts had been."""
    probabilities: Floats
    """Each row's chance of entering this batch, given the batches before it."""
    horizon: int
    """Pool rows from this position on arrived later, and had no chance."""
    plan: Mapping[str, Any] = field(default_factory=dict)
    """What the sampler fixed before seeing these labels. Stored as JSON, so it names models by
    name, cuts by score and rows by `Pool.numbers`: positions shift when rows arrive."""
    asked: Bools | None = None
    """Which of `rows` went to a person, rather than having a label already. None if all did."""


class Population(NamedTuple):
    """The rows that one model's figures rest on."""

    rows: Ints
    weights: Floats
    """(n,). How many of the file's rows each pool row stands for; 0 outside `rows`."""
    whole: bool
    """Whether the rows describe the whole file, rather than a part chosen in an unknown way."""


@dataclass(frozen=True, eq=False)
class Pool:
    """`n` rows in import order: all of them, or for a huge file a uniform subsample together
    with every row that was drawn or labelled."""

    models: tuple[PoolModel, ...]
    scores: Floats
    """(n, models). Higher is closer. NaN where a model has no score for the row."""
    text_ids: Ints
    """Equal for rows with the same question, references and response; counts from 0."""
    features: Floats
    """(texts, k). Free features of the texts, such as word overlap. It ends before those texts of
    a huge labelled file that were not read."""
    topics: Floats
    """(texts, t), likewise. Unit vectors, close for texts on the same subject, or zero."""
    groups: Ints
    """Positions in `group_names`, or -1."""
    group_names: tuple[str, ...]
    numbers: Ints
    """Each row's permanent number in its workspace, ascending."""
    subsample: Bools
    """Marks the uniform subsample. All true unless the file is huge."""
    weights: Floats
    """How many of the file's rows each row stands for. All 1 unless the file is huge."""
    labels: Ints
    """MATCH, MISMATCH, UNLABELLED or UNDECIDED. A row without a label of its own has that of a
    row with the same texts."""
    batches: tuple[Batch, ...] = ()
    blend_inputs: Mapping[str, Floats] = field(default_factory=dict)
    """Each (n,), by name: what the blend is fitted on. NaN where a row has no value."""
    questions: Ints | None = None
    """The source of `question_ids`. None where only copies of a row share a question."""
    sample_keys: NDArray[np.uint64] | None = None
    """Each row's permanent random number: those below any bound are a uniform sample."""

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Ints) -> "Pool":
        """A pool of these rows alone, with no batches. Their texts must have been read."""
        texts, text_ids = np.unique(self.text_ids[rows], return_inverse=True)
        return replace(
            self,
            scores=self.scores[rows],
            text_ids=text_ids,
            features=self.features[texts],
            topics=self.topics[texts],
            groups=self.groups[rows],
            numbers=np.arange(len(rows)),
            subsample=self.subsample[rows],
            weights=self.weights[rows],
            labels=self.labels[rows],
            batches=(),
            blend_inputs={name: values[rows] for name, values in self.blend_inputs.items()},
            questions=np.unique(self.question_ids[rows], return_inverse=True)[1],
            sample_keys=None if self.sample_keys is None else self.sample_keys[rows],
        )

    def served(self, named: str | None) -> list[int]:
        """The models that labels are spent on: the one named, or else all that have scores."""
        scored = np.flatnonzero(~np.isnan(self.scores).all(axis=0)).tolist()
        return [model for model in scored if self.models[model].name == named] or scored

    def population(self, model: int) -> Population:
        """A model describes the whole file if it has scored nearly all of it, or a uniform sample.

        Such a sample is the rows with the lowest `sample_keys`, which slow scorers take first.
        """
        scored = ~np.isnan(self.scores[:, model])
        weights = self.weights * scored
        whole = bool(weights.sum() >= COMPLETE * self.weights.sum())
        if not whole and (sampled := self._scored_prefix(scored)).any():
            # A batch that was drawn without regard to the sample stands for itself, and the
            # sample for the other rows.
            by_chance = sampled[self.subsample].mean()
            alone = np.zeros(len(self), dtype=bool)
            for rows in (batch.rows for batch in self.batches):
                within = sampled[rows].sum() >= (1 + by_chance) / 2 * self.subsample[rows].sum()
                if not within and scored[rows].mean() >= COMPLETE:
                    alone[rows] = scored[rows]
            sampled &= ~alone
            each = (self.weights.sum() - alone.sum()) / max(sampled.sum(), 1)
            weights, whole = alone + each * sampled, True
        return Population(np.flatnonzero(weights), weights, whole)

    def _scored_prefix(self, scored: Bools) -> Bools:
        """The scored rows of the longest uniform sample that lacks hardly any score."""
        found = np.zeros(len(self), dtype=bool)
        if self.sample_keys is not None:
            order = np.flatnonzero(self.subsample)[np.argsort(self.sample_keys[self.subsample])]
            shares = np.cumsum(scored[order]) / np.arange(1, len(order) + 1)
            length = np.flatnonzero(shares >= _PREFIX_COMPLETE).max(initial=0) + 1
            found[order[: length if length >= _SHORTEST_PREFIX else 0]] = True
        return found & scored

    @property
    def question_ids(self) -> Ints:
        """Equal for rows that answer the same question; counts from 0."""
        return self.text_ids if self.questions is None else self.questions

    @cached_property
    def clusters(self) -> Ints:
        """The independent units: questions, or the rows of one that fills much of the file."""
        questions = self.question_ids
        common = np.bincount(questions)[questions] > max(20, len(self) / 20)
        if not common.any():
            return questions
        return np.unique(
            np.where(common, -1 - np.arange(len(self)), questions), return_inverse=True
        )[1]

    @cached_property
    def read(self) -> Bools:
        """Rows that have features and topics."""
        return self.text_ids < len(self.features)

    @cached_property
    def chosen(self) -> Bools:
        """Rows whose texts are in some batch."""
        seen = np.zeros(len(self), dtype=bool)
        for batch in self.batches:
            seen[self.text_ids[batch.rows]] = True
        return seen[self.text_ids]

    @cached_property
    def counted(self) -> Bools:
        """Rows whose label counts toward figures. Other labels may only steer sampling."""
        return self.chosen & (self.labels >= 0)

    @cached_property
    def askable(self) -> Bools:
        """Rows whose texts nobody has been asked about."""
        return ~self.chosen & np.equal(self.labels, UNLABELLED)
