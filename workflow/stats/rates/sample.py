"""The labels as a probability sample of the pool's distinct texts.

Each batch gives an estimate of its own: the texts known before it count as themselves, and those
that it drew stand for all the rest, by their inverse probabilities. A weighted mean of these is
unbiased even though each batch depends on the labels before it (Des Raj 1956).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..pool import UNDECIDED, UNLABELLED, Batch, Bools, Floats, Ints, Pool
from .contrasts import pair
from .prediction import predict

_EVEN = 0.15
"""The share of a batch that ignores the prediction, so that a wrong one shows itself."""
_MOST_WEIGHT = 2
"""A label weighs at most this multiple of what it would under Neyman's allocation."""


class _Draw(NamedTuple):
    texts: Ints
    """Those that the batch brought an answer on."""
    probabilities: Floats
    fractions: Floats
    """(texts of the pool,). The share of its stratum that the batch was meant to take."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Each array has an entry for every distinct text, unless it says otherwise."""

    pool: Pool

    @cached_property
    def rows(self) -> Ints:
        """The first row that has the text."""
        return np.unique(self.pool.text_ids, return_index=True)[1]

    def total(self, values: Floats | Ints | Bools) -> Floats:
        """The sum of a value for each row, over the rows of each text."""
        return np.bincount(self.pool.text_ids, values).astype(float)

    @cached_property
    def labels(self) -> Floats:
        """NaN where no label counts. Copies of a text that were labelled apart give their mean."""
        counted = self.pool.counted
        with np.errstate(invalid="ignore"):
            return self.total(counted * self.pool.labels) / self.total(counted)

    @cached_property
    def known(self) -> Bools:
        return ~np.isnan(self.labels)

    @cached_property
    def undecided(self) -> Bools:
        """Drawn, and then skipped, marked unsure or tied."""
        return ~self.known & (self.total(self.pool.chosen & (self.pool.labels == UNDECIDED)) > 0)

    @cached_property
    def open(self) -> Bools:
        """Texts that a label may still come for."""
        return ~(self.known | (self.total(self.pool.labels == UNDECIDED) > 0))

    @cached_property
    def chance(self) -> Floats:
        """The predicted chance of a match. A half for texts of a huge file that were not read."""
        chance, read = np.full(len(self.rows), 0.5), self.pool.read[self.rows]
        batches = np.full(len(self.rows), -1)
        for number, batch in reversed([*enumerate(self.pool.batches)]):
            batches[self.pool.text_ids[batch.rows]] = number
        chance[read] = predict(self.pool, self.rows[read], self.labels[read], batches[read])
        return chance

    @cached_property
    def expected(self) -> Floats:
        """(n,). Each row's label, or else its predicted chance of a match."""
        by_text = np.where(self.known, self.labels, self.chance)
        return np.where(self.pool.counted, self.pool.labels, by_text[self.pool.text_ids])

    @cached_property
    def coverage(self) -> Floats:
        """The share that the batches took of the text's strata; 0 if none could reach it."""
        return 1 - self._weighting[1]

    @cached_property
    def represented(self) -> Floats:
        """For how many texts besides itself an answered text stands; 0 for the others."""
        return self._weighting[0]

    @cached_property
    def spread(self) -> Floats:
        """Each label's standard deviation, evened out a little, as a multiple of the mean one."""
        spread = np.sqrt(self.chance * (1 - self.chance))
        return np.asarray((1 - _EVEN) * spread / spread.mean() + _EVEN)

    @cached_property
    def trimmed(self) -> Floats:
        """`represented`, held down where a batch for thresholds gave a text very little chance.

        One such label could swing a rate by tens of points.
        """
        pool, capped = self.pool, np.zeros(len(self.rows), dtype=bool)
        for batch in pool.batches:
            if batch.kind == "drawn" and "strata" not in batch.plan:
                capped[pool.text_ids[batch.rows]] = True
        value = self.total(pool.weights) * self.spread
        cap = _MOST_WEIGHT * value.mean() / np.maximum(value * self.coverage, 1e-12)
        return np.where(capped, np.minimum(self.represented, cap), self.represented)

    @cached_property
    def _weighting(self) -> tuple[Floats, Floats]:
        """A batch counts in inverse proportion to its variance under simple random sampling,
        which makes the estimate exact once a batch takes all that is left."""
        size = len(self.rows)
        extra, total, left = np.zeros(size), np.zeros(size), np.ones(size)
        for texts, probabilities, fractions in self._draws():
            left *= np.maximum(1 - fractions, 1e-9)
            left = np.maximum(left, 1e-100)
            precision = fractions / left
            # In the estimates of the batches before its own, a text stood for nothing.
            extra[texts] = precision[texts] * (1 / probabilities - 1) - total[texts]
            total += precision
        return extra / np.where(total > 0, total, 1), left

    def _draws(self) -> Iterator[_Draw]:
        pool = self.pool
        seen = np.zeros(len(self.rows), dtype=bool)
        for batch in pool.batches:
            if batch.kind == "whole":
                seen[pool.text_ids[batch.rows]] = True
        for batch in pool.batches:
            texts, first = np.unique(pool.text_ids[batch.rows], return_index=True)
            texts, first = texts[~seen[texts]], first[~seen[texts]]
            if not len(texts):
                continue
            answered = pool.labels[batch.rows[first]] != UNLABELLED
            asked = np.ones(len(texts), dtype=bool)
            if batch.asked is not None:
                asked = ~answered | np.isin(texts, pool.text_ids[batch.rows[batch.asked]])
            # Rows are asked in a random order, so those answered so far are a sample of them.
            share = answered[asked].mean() if asked.any() else 1
            probabilities = np.where(asked, share, 1) * self._probabilities(batch)[first]
            reach = (self.rows < batch.horizon) & ~seen
            fractions = self._planned_fractions(batch, len(texts) / max(reach.sum(), 1))
            fractions = share * fractions * (self.rows < batch.horizon)
            yield _Draw(texts[answered], probabilities[answered], fractions)
            seen[texts[answered]] = True

    def _probabilities(self, batch: Batch) -> Floats:
        """Each drawn text's chance. Where rows were taken one by one, every copy gave it one."""
        pool = self.pool
        copies = self.total(pool.weights * (np.arange(len(pool)) < batch.horizon))
        copies = copies[pool.text_ids[batch.rows]]
        if batch.kind == "drawn":
            copies = copies / pool.weights[batch.rows]

        def by_any_copy(chances: Floats) -> Floats:
            return np.asarray(1 - (1 - chances.clip(max=1)) ** np.maximum(copies, 1))

        if batch.kind == "random" or "reached" in batch.plan:
            return by_any_copy(batch.probabilities)
        # The batch may have been drawn from the uniform sample that a slow model has scored.
        covered = np.where(pool.subsample[batch.rows], batch.plan.get("covered", 1.0), 1.0)
        return batch.probabilities * by_any_copy(covered)

    def _planned_fractions(self, batch: Batch, overall: float) -> Floats:
        if (plan := batch.plan.get("strata")) is None:
            return np.full(len(self.rows), min(overall, 1))
        strata = self.strata(plan["starts"], plan["compared"])
        return np.asarray(np.array(plan["fractions"])[strata])

    def strata(self, starts: list[int], compared: list[str] | None) -> Ints:
        """Texts fall into strata by when they arrived, and by whether a comparison rests on them.

        `starts` are the row numbers at which each later arrival begins.
        """
        arrival = np.searchsorted(starts, self.pool.numbers[self.rows], side="right")
        return np.asarray(2 * arrival + self._differing(compared))

    def _differing(self, compared: list[str] | None) -> Bools:
        if not compared or not set(compared) <= set(self.pool.group_names):
            return np.zeros(len(self.rows), dtype=bool)
        key = compared[0], compared[1]
        if key not in self._pairs:
            self._pairs[key] = self.total(pair(self.pool, *key).coefficients != 0) > 0
        return self._pairs[key]

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], Bools]:
        return {}
