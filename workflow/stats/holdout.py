"""Sample splitting: the questions whose labels may fit a model that other labels then test."""

import numpy as np

from .pool import Bools, Ints, Pool

_SALT = 0x401D_0075
_FITTING_SHARE, _MOST_FITTING_ROWS = 0.25, 500


def held_out(pool: Pool, seed: int, share: float) -> Bools:
    """The rows of a random `share` of the questions. A row stays on its side as others arrive."""
    draws = np.random.default_rng([_SALT, seed]).random(int(pool.numbers[-1]) + 1)
    return np.asarray(draws[question_numbers(pool)] < share)


def fitting_rows(pool: Pool) -> Bools:
    """The rows that a model may be fitted on under a guaranteed target, before it is frozen.

    Where a labelled file or a uniform sample will test it as well, they are a fixed random part.
    """
    given = sum(len(batch.rows) for batch in pool.batches if batch.kind != "drawn")
    if not given:
        return np.ones(len(pool), dtype=bool)
    return held_out(pool, 0, min(_FITTING_SHARE, _MOST_FITTING_ROWS / given))


def question_numbers(pool: Pool) -> Ints:
    """For each row, the permanent number of its question's first row in the subsample.

    A question that has no row there goes by its first row in the pool.
    """
    order = np.argsort(~pool.subsample, kind="stable")
    _, first, inverse = np.unique(pool.question_ids[order], return_index=True, return_inverse=True)
    numbers = np.empty(len(pool), dtype=np.int64)
    numbers[order] = pool.numbers[order][first][inverse]
    return numbers
