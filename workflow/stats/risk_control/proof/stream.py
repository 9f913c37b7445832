"""A pool in a fixed random order, which makes it a stream of independent rows from its source.

Each row has a place in the order, from 0 to 1, and the rows up to some place are that *depth* of
the stream. Rows beyond `END` are held out: no test reads their labels, and their scores alone
choose the cuts that are tested. A cut *flags* the rows that it takes for the positive class.

Answers to one question are not independent. The order spreads them far apart, so that a test
seldom reads two, and `Tally.effective` discounts those that it does read.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...curve import place_cuts
from ...holdout import held_out, question_numbers
from ...objective import Objective
from ...pool import MATCH, MISMATCH, Bools, Floats, Ints, Pool
from .clusters import design_effect, least_earlier, miss_correlation

END = 0.9
SHARES = np.sin(np.linspace(0, np.pi / 2, 81)[1:]) ** 2
"""About how much of the pool each candidate cut flags. Finest at both ends."""
_SALT = 0x5EED_C075
"""Keeps the order apart from made-up scores, which often come from a small seed."""
_GOLDEN = (5**0.5 - 1) / 2
"""However many multiples of this are taken, their fractional parts are about evenly spaced."""


class Tally(NamedTuple):
    """Each is (cuts, depths). A hit is a flagged positive. A miss is a flagged negative under a
    precision target, and a positive that is not flagged under a recall target."""

    hits: Floats
    misses: Floats
    effective: Floats
    """The effective sample size, as a share of these trials."""


@dataclass(frozen=True, eq=False)
class Stream:
    """One model's view. Cuts run from flagging the fewest rows to flagging all of them."""

    pool: Pool
    objective: Objective
    model: int
    seed: int
    horizon: int
    """Rows from this position on arrived later, and play no part."""
    members: Bools
    """The rows that are a uniform sample of the source."""
    seen: Bools
    """Rows drawn before the target was chosen. They count against it, and never for it."""
    unscored: Bools
    """Rows that had no score when the test began. They play no part, even once they have one."""
    questions: Ints
    """Equal for rows whose labels may depend on each other."""
    held_out: float | None = None
    """The share of questions to hold out. With None, each row gets an independent place."""
    thinning: float = 1.0
    """Flagged rows are read only to this fraction of the depth."""

    @cached_property
    def places(self) -> Floats:
        """Uniform numbers that stay with their rows when others arrive."""
        numbers = self.pool.numbers
        draws = np.random.default_rng([_SALT, self.seed]).random(int(numbers[-1]) + 1)
        if self.held_out is None:
            return draws[numbers]
        questions = question_numbers(self.pool)
        order = np.lexsort((~self.pool.subsample, questions))
        ranks = np.empty(len(order))
        ranks[order] = np.arange(len(order)) - np.searchsorted(questions[order], questions[order])
        spread = (draws[questions] + ranks * _GOLDEN) % 1
        aside = held_out(self.pool, self.seed, self.held_out)
        return np.where(aside, END + (1 - END) * spread, END * spread)

    @cached_property
    def scores(self) -> Floats:
        return np.where(self.unscored, np.nan, self.pool.scores[:, self.model])

    @cached_property
    def live(self) -> Bools:
        """The rows that the tests read."""
        return self._scored & self.members & (self.places < END)

    @cached_property
    def cuts(self) -> Floats:
        """A threshold for each of `SHARES`. Where scores tie, so do cuts."""
        aside = self.scores[self._scored & (self.places >= END)]
        distinct, counts = np.unique(aside if len(aside) else [0.0], return_counts=True)
        cuts = place_cuts(distinct[::-1])
        # A short decimal may be some other row's very score. Step off it, passing the same rows.
        observed = np.unique(np.append(self.scores[self._scored], cuts[-1] - 1))
        at = np.searchsorted(observed, cuts).clip(max=len(observed) - 1)
        cuts = np.where(observed[at] == cuts, (observed[at - 1] + cuts) / 2, cuts)
        if self.objective.positive == "match":
            cuts, counts = cuts[1:], counts[::-1]
        else:
            cuts = cuts[-2::-1]
        flagged = np.cumsum(counts) / counts.sum()
        return np.asarray(cuts[np.abs(flagged - SHARES[:, None]).argmin(axis=1)])

    @cached_property
    def zones(self) -> Ints:
        """The first cut that flags each row. One past the last for a row that none flags."""
        if self.objective.positive == "match":
            return np.searchsorted(-self.cuts, -self.scores)
        return np.searchsorted(self.cuts, self.scores, side="right")

    @cached_property
    def positive(self) -> Bools:
        return self._labelled(self.objective.positive == "match")

    @cached_property
    def negative(self) -> Bools:
        return self._labelled(self.objective.positive != "match")

    def evidence(self, depths: Floats) -> Tally:
        """What the labels show. A row without a label is taken at its worst."""
        return self.tally(depths, self.positive, ~self.negative)

    def tally(self, depths: Floats, surely: Floats | Bools, maybe: Floats | Bools) -> Tally:
        """The trials down to each depth, where rows are `surely` and `maybe` positive."""

        def count(among: Bools, zones: Ints) -> tuple[Floats, Floats]:
            hits = self._flagged(depths, among * ~self.seen * surely, zones)
            if self.objective.kind == "precision":
                return hits, self._flagged(depths, among * (1.0 - surely), zones)
            return hits, self._unflagged(depths, among * maybe, zones)

        hits, misses = count(self.live, self.zones)
        trials = texts = questions = hits + misses
        if self.copies.any():
            texts = questions = trials - np.add(*count(self.copies, self.zones))
        correlation: Floats = np.ones(1)
        if self._later_answers[0].any():
            questions, correlation = texts - np.add(*count(*self._later_answers)), self._correlation
        return Tally(hits, misses, 1 / design_effect(trials, texts, questions, correlation))

    def by_zone(self, depths: Floats, values: Floats | Bools, zones: Ints) -> Floats:
        """(cuts + 1, depths). The sum of `values` over each zone's rows, down to each depth."""
        rows = self.order[: np.searchsorted(self.places[self.order], depths[-1], side="right")]
        rows = rows[values[rows] != 0]
        cells = zones[rows] * len(depths) + np.searchsorted(depths, self.places[rows])
        sums = np.bincount(cells, values[rows], (len(SHARES) + 1) * len(depths))
        return sums.reshape(-1, len(depths)).cumsum(axis=1, dtype=float)

    @cached_property
    def order(self) -> Ints:
        """The live rows, by place."""
        rows = np.flatnonzero(self.live)
        return rows[np.argsort(self.places[rows])]

    @cached_property
    def _scored(self) -> Bools:
        present = self.pool.subsample & (np.arange(len(self.pool)) < self.horizon)
        return present & ~np.isnan(self.scores)

    @cached_property
    def copies(self) -> Bools:
        """The live rows whose texts came earlier in the stream."""
        copies = self.live.copy()
        copies[self.order[np.unique(self.pool.text_ids[self.order], return_index=True)[1]]] = False
        return copies

    @cached_property
    def _later_answers(self) -> tuple[Bools, Ints]:
        """The rows that may follow another trial of their question, and their zones as such.

        Under a precision target, that is from the first cut that flags an earlier answer too.
        Under a recall target, every earlier answer counts that is not known to be negative.
        """
        rows, never = self.order[~self.copies[self.order]], len(SHARES)
        trial_from = self.zones[rows]
        if self.objective.kind == "recall":
            trial_from = np.where(self.negative[rows], never, 0)
        earlier = np.full(len(self.pool), never)
        earlier[rows] = least_earlier(trial_from, self.questions[rows], never)
        return earlier < never, np.maximum(self.zones, earlier)

    @cached_property
    def _correlation(self) -> Floats:
        """(cuts, 1). Between the misses on one question, among the labelled trials."""
        rows = np.flatnonzero(self.live & ~self.copies & (self.positive | self.negative))
        rows = rows[np.bincount(self.questions[rows])[self.questions[rows]] > 1]
        found, questions = np.unique(self.questions[rows], return_inverse=True)
        counts = np.zeros((2, len(found), len(SHARES) + 1), dtype=np.float32)
        np.add.at(counts, (self.positive[rows].astype(int), questions, self.zones[rows]), 1)
        negatives, positives = counts.cumsum(axis=2)  # The last of each counts unflagged rows too.
        trials, misses = negatives + positives, negatives
        if self.objective.kind == "recall":
            trials = np.broadcast_to(positives[:, -1:], positives.shape)
            misses = trials - positives
        return miss_correlation(trials, misses)[:-1, None]

    def _flagged(self, depths: Floats, values: Floats | Bools, zones: Ints) -> Floats:
        return self.by_zone(depths * self.thinning, values, zones).cumsum(axis=0)[:-1]

    def _unflagged(self, depths: Floats, values: Floats | Bools, zones: Ints) -> Floats:
        return self.by_zone(depths, values, zones)[::-1].cumsum(axis=0)[-2::-1]

    def _labelled(self, match: bool) -> Bools:
        labelled: Bools = self.pool.labels == (MATCH if match else MISMATCH)
        return labelled & self.pool.counted
