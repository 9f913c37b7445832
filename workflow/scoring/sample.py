"""Which of a workspace's rows the statistics need, and in which order to score them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from ...db import batches, labels, rows, settings
from ...db.store import Store
from ..stats import subsample
from ..stats.pool import Bools, Ints

T = TypeVar("T")


class Sample(NamedTuple):
    """One entry for each row of the workspace, by number."""

    keys: subsample.Keys
    uniform: Bools
    """The uniform subsample: every row, unless the file is huge."""
    of_groups: Bools
    """The samples of the groups that the uniform one leaves with too few rows."""
    groups: Ints
    """Positions in `group_names`, or -1."""
    group_names: tuple[str, ...]


def read_sample(store: Store) -> Sample:
    """The samples that stand for the workspace's rows. Labels and scores do not change them."""
    with store.reading():
        keys = _keys(store)
        groups, names = numbered(rows.groups(store))
    uniform = subsample.uniform_sample(keys)
    return Sample(keys, uniform, subsample.group_samples(keys, groups, uniform), groups, names)


def uniform_order(store: Store) -> Ints:
    """All row numbers, in an order of which every prefix is a uniform sample.

    Rows keep their relative order as more arrive. The subsample is the first 10,000.
    """
    return np.argsort(_keys(store))


def needed_rows(store: Store) -> Bools:
    """By row number: the sampled rows, and those that were drawn or labelled."""
    with store.reading():
        sample = read_sample(store)
        return sample.uniform | sample.of_groups | asked_rows(store)


def asked_rows(store: Store) -> Bools:
    """By row number: the rows that are in a batch or have a label."""
    with store.reading():
        asked = np.zeros(rows.count(store), dtype=bool)
        asked[labels.decisions(store).rows] = True
        for batch in batches.read(store):
            asked[list(batch.rows)] = True
    return asked


def numbered(values: Iterable[T | None]) -> tuple[Ints, tuple[T, ...]]:
    """Each value's number by first appearance, with -1 for None, and the values so numbered."""
    seen: dict[T, int] = {}
    codes = (-1 if value is None else seen.setdefault(value, len(seen)) for value in values)
    return np.fromiter(codes, np.int64), tuple(seen)


def _keys(store: Store) -> subsample.Keys:
    """A workspace whose subsample was scored under another seed records that seed."""
    seed = settings.get(store, "subsample_seed", subsample.SEED)
    return subsample.random_keys(rows.count(store), seed)
