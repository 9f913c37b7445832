"""How many of a large file's rows each model scores, and in which order."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...db import batches
from ...db.store import Store
from ..scorers.protocol import Spec
from ..stats.pool import Ints
from .items import read_items
from .sample import asked_rows, needed_rows, uniform_order

FEWEST_ROWS = 120
"""The smallest uniform sample from which figures for a whole file are made, with some to spare."""
_STEP = 50


class Coverage:
    """The rows that the statistics need, in an order of which every prefix is worth having.

    Drawn rows come first. The uniform order follows, interleaved with the labelled rows in their
    own uniform order, so that a file with very many labels still gets its sample.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.reading():
            self._uniform, needed = uniform_order(store), needed_rows(store)
            self.asked = asked_rows(store)
            drawn = [row for b in batches.read(store) if b.kind == "drawn" for row in b.rows]
        self.size = len(needed)
        places = np.empty(self.size, dtype=np.int64)
        places[self._uniform] = np.arange(self.size)
        labelled = self._uniform[self.asked[self._uniform]]
        places[labelled] = np.arange(len(labelled))
        places[drawn] = -1
        numbers = np.flatnonzero(needed)
        self.needed: Ints = numbers[np.argsort(places[numbers], kind="stable")]
        self._places = places[self.needed]

    def every_row(self, slow: bool) -> Ints:
        """The needed rows, then the rest: in uniform order if a run may well be interrupted."""
        rest = self._uniform if slow else np.arange(self.size)
        return np.concatenate([self.needed, rest[~np.isin(rest, self.needed)]])

    def sample(self, rows: int) -> Ints:
        """A uniform sample of this size, as many labelled rows, and every drawn one."""
        return self.needed[: np.searchsorted(self._places, rows)]

    def affordable(self, specs: Sequence[Spec], seconds: float, order: Ints | None = None) -> int:
        """How many of the first rows these scorers read in so many seconds of one core.

        It goes by token counts and not by the clock, so that every run scores the same rows.
        """
        order = self.needed if order is None else order
        items, count, spent = read_items(self._store, order), 0, 0.0
        speeds = [(spec, speed) for spec in specs if (speed := spec.traits.tokens_per_second)]
        # Pages grow, since a text that recurs within one is counted once, as it is read once.
        while page := list(islice(items, min(max(_STEP, count), 500))):
            cost = sum(spec.estimate(page).tokens / speed for spec, speed in speeds)
            if spent + cost > seconds:
                return count + int(len(page) * (seconds - spent) / cost) // 10 * 10
            count, spent = count + len(page), spent + cost
        return count
