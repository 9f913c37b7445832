"""The uniform subsample on which the estimates for a huge file rest."""

import numpy as np

from .pool import Ints

LIMIT = 10_000


def subsample(rows: int) -> Ints:
    """Up to `LIMIT` row numbers, ascending.

    Each row holds a fixed lottery ticket and the lowest tickets win, so importing more rows
    only ever replaces members with new rows: nothing has to be scored or drawn twice.
    """
    if rows <= LIMIT:
        return np.arange(rows)
    tickets = np.random.PCG64(0).random_raw(rows)
    return np.sort(np.argpartition(tickets, LIMIT)[:LIMIT])
