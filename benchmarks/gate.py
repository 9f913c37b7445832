"""`python -m benchmarks.gate [SEEDS]`: how often `check --baseline` fails a run of 1,000 questions.

Each grader is the model recommended after 100 labels, drawn as Cutline draws them. Runs are made of
real answers to the questions that got no label, drawn with replacement, and people's labels say
what is true. Some share of the questions get another of their answers in the new run:

- for a false alarm, the old and the new answer are exchangeable;
- for a true drop, as many go from right to wrong as back, and then exactly that drop more.
"""

import sys
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from cutline.workflow.monitoring.paired_test import paired_change
from cutline.workflow.stats.blend.columns import with_fitted_models
from cutline.workflow.stats.calibration.calibrate import calibrate
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Bools, Floats, Ints
from cutline.workflow.stats.simulation.replay import replay, spending
from cutline.workflow.stats.simulation.truth import Truth

from .scored import question_ids, records, scored_pool
from .tables import header, line

POOLS = ("evouna_nq", "nq301_systems", "diverqa", "truthfulqa", "mtrag")
QUESTIONS, GRADERS = 1000, 5
CHANGED = (0.1, 0.2, 0.5, 1.0)
DROPS = (0, 3, 5)


class Graded(NamedTuple):
    right: Bools
    passed: Bools
    scores: Floats
    pairs: Ints
    """(pairs, 2). Every ordered pair of different answers to a question that got no label."""
    chances: Floats
    """Of each pair, such that every question is as likely."""


def graders(name: str) -> Iterator[Graded]:
    pool, objective, questions = scored_pool(name), Objective(), question_ids(records(name))
    for seed in range(GRADERS):
        *_, labelled = replay(Truth(pool, objective), spending(100, 4), seed)
        fitted = with_fitted_models(labelled, objective)
        result = calibrate(fitted, objective)
        best = result.ranking()[0]
        scores = fitted.scores[:, [model.name for model in fitted.models].index(best)]
        pairs = np.array(
            [
                pair
                for question in np.setdiff1d(questions, questions[labelled.labels >= 0])
                for pair in permutations(np.flatnonzero(questions == question), 2)
                if pool.text_ids[pair[0]] != pool.text_ids[pair[1]]
            ]
        )
        asked = questions[pairs[:, 0]]
        passed = scores >= result.models[best].threshold
        yield Graded(pool.labels == 1, passed, scores, pairs, 1 / np.bincount(asked)[asked])


def changed_pairs(graded: Graded, share: float, drop: int, rng: np.random.Generator) -> Ints:
    """The old and the new row of each question whose answer changed."""

    def draw(size: int, allowed: Bools) -> Ints:
        chances = graded.chances * allowed
        return rng.choice(graded.pairs, size, p=chances / chances.sum())

    lost = QUESTIONS * drop // 100
    pairs = draw(round(share * QUESTIONS) - lost, np.ones(len(graded.pairs), dtype=bool))
    if not drop:
        return pairs
    old, new = graded.right[graded.pairs.T]
    flips = int(np.sum(np.not_equal(*graded.right[pairs.T]))) // 2
    same = len(pairs) - 2 * flips
    return np.concatenate(
        [draw(lost + flips, old > new), draw(flips, old < new), draw(same, old == new)]
    )


def fails(graded: Graded, pairs: Ints) -> bool:
    old, new = graded.passed[pairs.T].astype(np.int64)
    changes = np.pad(new - old, (0, QUESTIONS - len(pairs)))
    return paired_change(changes, np.arange(QUESTIONS)).regressed()


def main(seeds: int) -> None:
    cells = [(share, drop) for share in CHANGED for drop in DROPS]
    titles = [f"{share:.0%} changed: {', '.join(map(str, DROPS))} points" for share in CHANGED]
    print(*header(["pool", "a drop of 5 shows as", *titles]), sep="\n")
    table = []
    for name in POOLS:
        found, rng = list(graders(name)), np.random.default_rng(0)
        runs = [found[seed % GRADERS] for seed in range(seeds)]
        rates = [np.mean([fails(g, changed_pairs(g, *cell, rng)) for g in runs]) for cell in cells]
        shown = [np.diff(g.passed[changed_pairs(g, 0.05, 5, rng).T].sum(axis=1)) for g in runs]
        table.append([-100 * np.mean(shown) / QUESTIONS, *rates])
        print(_line(name, table[-1]), flush=True)
    print(_line("mean", np.mean(table, axis=0).tolist()))


def _line(name: str, figures: list[float]) -> str:
    shown, *rates = figures
    groups = np.reshape(rates, (len(CHANGED), len(DROPS)))
    return line(
        [name, f"{shown:.1f}", *(", ".join(f"{rate:.1%}" for rate in each) for each in groups)]
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
