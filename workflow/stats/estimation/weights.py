"""How many of the file's rows each labelled row stands for."""

from itertools import pairwise

import numpy as np

from ..label_model.design_matrix import reach
from ..pool import Batch, Bools, Floats, Pool


def label_weights(pool: Pool) -> Floats:
    """One weight for each pool row, so that weighted means of labels estimate the file's.

    Labels that do not count toward figures weigh nothing. Rows that arrived later were within
    reach of fewer batches, so each stretch of the pool is weighted on its own.
    """
    weights = np.zeros(len(pool))
    edges = sorted({edge for batch in pool.batches for edge in reach(batch)})
    for start, stop in pairwise(edges):
        inside = np.zeros(len(pool), dtype=bool)
        inside[start:stop] = True
        batches = [b for b in pool.batches if reach(b)[0] <= start < reach(b)[1]]
        found = _combine(pool, batches, inside)
        if found.sum():
            weights += found * pool.weights[inside].sum() / found.sum()
    return weights


def _combine(pool: Pool, batches: list[Batch], inside: Bools) -> Floats:
    """Des Raj's (1956) estimator, which allows each batch to depend on the labels before it.

    Every batch gives an estimate: the rows known before it count as themselves, and its own
    rows, by their inverse probabilities, for all the rest. Larger batches count for more.
    """
    counted = pool.counted & inside
    if counted[inside].all() or any(batch.kind == "whole" for batch in batches):
        return counted * pool.weights
    total, known = np.zeros(len(pool)), np.zeros(len(pool), dtype=bool)
    for batch in batches:
        new = counted[batch.rows] & ~known[batch.rows]
        rows = batch.rows[new]
        drawn = np.zeros(len(pool))
        covered = np.where(pool.subsample[rows], batch.plan.get("covered", 1.0), 1.0)
        drawn[rows] = 1 / (batch.probabilities[new] * covered)
        if batch.kind == "drawn":  # A draw of one row brings in all those with the same texts.
            drawn = _with_copies(pool, drawn) * pool.weights * counted
        if drawn.sum():
            rest = pool.weights[inside & ~known].sum()
            total += len(rows) * (known * pool.weights + drawn * rest / drawn.sum())
        known |= drawn > 0
    return total


def _with_copies(pool: Pool, drawn: Floats) -> Floats:
    once = np.zeros(len(pool))
    np.maximum.at(once, pool.text_ids, drawn)
    return once[pool.text_ids]
