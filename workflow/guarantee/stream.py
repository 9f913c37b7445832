"""A pool in a fixed random order, which makes it a stream of independent rows from its source.

Each row has a place in the order, from 0 to 1, and the rows up to some place are that *depth* of
the stream. The last tenth is set aside: its scores alone choose the cuts that are tested.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..calibration.curve import place_cuts
from ..objective import Objective
from ..pool import MATCH, MISMATCH, Bools, Floats, Ints, Pool

END = 0.9
SHARES = np.sin(np.linspace(0, np.pi / 2, 81)[1:]) ** 2
"""About how much of the pool each candidate cut flags as positive. Finest at both ends."""


def places(pool: Pool, seed: int) -> Floats:
    """Uniform numbers that stay with their rows when others arrive."""
    return np.random.default_rng(seed).random(pool.numbers[-1] + 1)[pool.numbers]


@dataclass(frozen=True, eq=False)
class Stream:
    """One model's view. Cuts run from flagging the fewest rows to flagging all of them."""

    pool: Pool
    objective: Objective
    model: int
    seed: int
    members: Bools
    """The rows that are a uniform sample of the source."""
    seen: Bools
    """Rows labelled before the target was chosen. They count against it, and never for it."""
    thinning: float = 1.0
    """Flagged rows are read only to this fraction of the depth."""

    @cached_property
    def places(self) -> Floats:
        return places(self.pool, self.seed)

    @property
    def scores(self) -> Floats:
        return self.pool.scores[:, self.model]

    @cached_property
    def live(self) -> Bools:
        return self.members & (self.places < END) & ~np.isnan(self.scores)

    @cached_property
    def cuts(self) -> Floats:
        """A threshold for each of `SHARES`. Where scores tie, so do cuts."""
        observed = np.unique(self.scores[~np.isnan(self.scores)])
        aside = self.scores[self.pool.subsample & (self.places >= END) & ~np.isnan(self.scores)]
        distinct, counts = np.unique(aside if len(aside) else observed[:1], return_counts=True)
        cuts = place_cuts(distinct[::-1])
        cuts[[0, -1]] = place_cuts(observed[[-1, 0]])[[0, -1]]
        # A short decimal may be some other row's very score.
        at = np.searchsorted(observed, cuts).clip(max=len(observed) - 1)
        cuts = np.where((observed[at] == cuts) & (at > 0), (observed[at - 1] + cuts) / 2, cuts)
        if self.objective.positive == "match":
            cuts, counts = cuts[1:], counts[::-1]
        else:
            cuts = cuts[-2::-1]
        flagged = np.cumsum(counts) / counts.sum()
        return cuts[np.abs(flagged - SHARES[:, None]).argmin(axis=1)]

    @cached_property
    def zones(self) -> Ints:
        """The first cut that flags each row. One past the last for a row without a score."""
        if self.objective.positive == "match":
            return np.searchsorted(-self.cuts, -self.scores)
        return np.searchsorted(self.cuts, self.scores, side="right")

    @cached_property
    def positive(self) -> Bools:
        return self._labelled(self.objective.positive == "match")

    @cached_property
    def negative(self) -> Bools:
        return self._labelled(self.objective.positive != "match")

    @cached_property
    def original(self) -> Bools:
        """False for a labelled row whose texts came earlier in the stream."""
        rows = np.flatnonzero(self.live & self.pool.counted)
        rows = rows[np.argsort(self.places[rows])]
        original = ~self.pool.counted
        original[rows[np.unique(self.pool.texts[rows], return_index=True)[1]]] = True
        return original

    def tally(
        self, depths: Floats, surely: Floats | Bools, maybe: Floats | Bools, among: Bools
    ) -> tuple[Floats, Floats]:
        """Hits and misses, each (cuts, depths), where rows are `surely` and `maybe` positive.

        Whatever is in doubt is taken at its worst, so no later label can undo a pass.
        """
        hits = self.flagged(depths, among * ~self.seen * surely)
        if self.objective.kind == "precision":
            return hits, self.flagged(depths, among * (1.0 - surely))
        return hits, self.unflagged(depths, among * maybe)

    def flagged(self, depths: Floats, values: Floats | Bools) -> Floats:
        return self.by_zone(depths * self.thinning, values).cumsum(axis=0)[:-1]

    def unflagged(self, depths: Floats, values: Floats | Bools) -> Floats:
        return self.by_zone(depths, values)[::-1].cumsum(axis=0)[-2::-1]

    def by_zone(self, depths: Floats, values: Floats | Bools) -> Floats:
        """(cuts + 1, depths). The sum of `values` over each zone's rows, down to each depth."""
        rows = np.flatnonzero(self.live & (values != 0) & (self.places <= depths[-1]))
        width = len(depths)
        cells = self.zones[rows] * width + np.searchsorted(depths, self.places[rows])
        sums = np.bincount(cells, values[rows], (len(SHARES) + 1) * width)
        return sums.reshape(-1, width).cumsum(axis=1, dtype=float)

    def _labelled(self, match: bool) -> Bools:
        labelled: Bools = self.pool.labels == (MATCH if match else MISMATCH)
        return labelled & self.pool.counted
