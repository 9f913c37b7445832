"""The questions that one system gets right and another wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..pool import Bools
from .contrasts import Pairing, pair
from .result import Flip
from .sample import Sample


def flips(sample: Sample, a: str, b: str) -> tuple[list[Flip], list[Flip]]:
    """The questions that got better and those that got worse, by labels or else by prediction."""
    pool, pairing = sample.pool, pair(sample.pool, a, b)
    labelled = pool.labels >= 0
    right = np.where(labelled, pool.labels, sample.expected)
    improved: list[Flip] = []
    regressed: list[Flip] = []
    for old, new in _answer_pairs(sample, pairing):
        if (right[old] >= 0.5) != (right[new] >= 0.5):
            worse, better = sorted(right[[old, new]].tolist())
            sure = bool(labelled[old] and labelled[new])
            flip = Flip(int(pool.numbers[old]), int(pool.numbers[new]), sure, better * (1 - worse))
            (improved if right[new] > right[old] else regressed).append(flip)
    for found in (improved, regressed):
        found.sort(key=lambda flip: -flip.chance)
    return improved, regressed


def _answer_pairs(sample: Sample, pairing: Pairing) -> Iterator[tuple[int, int]]:
    """Several answers to a question are paired in the order of their rows."""

    def by_question(rows: Bools) -> dict[int, list[int]]:
        found = defaultdict(list)
        for row in np.flatnonzero(rows & (pairing.coefficients != 0)).tolist():
            found[int(sample.pool.question_ids[row])].append(row)
        return found

    later = by_question(pairing.b)
    for question, rows in by_question(pairing.a).items():
        yield from zip(rows, later[question], strict=False)
