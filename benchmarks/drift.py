"""`python -m benchmarks.drift`: how often `cutline check` raises the alarm on the five pools.

Samples take whole questions with all their answers, which makes false alarms likelier than
taking rows one by one. An alarm counts when any of the three models raises it.
"""

import json
from itertools import permutations

import numpy as np

from cutline.workflow.runtime.drift import Sample, baseline, compare
from cutline.workflow.stats.curve import trace
from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Ints

from .speed.figure import POOLS

MODELS = ("minilm", "e5", "multi")
SIZES = ((100, 2000), (300, 2000), (1000, 1000), (1000, 5000))
"""Rows at calibration, and rows that are checked."""
RUNS = 400
F1 = Objective("f", 1)


class Source:
    def __init__(self, name: str) -> None:
        rows = list(map(json.loads, (POOLS / f"{name}.jsonl").read_bytes().splitlines()))
        self.scores = np.array([[row[model] for row in rows] for model in MODELS])
        self.labels = np.array([row["human"] for row in rows], dtype=float)
        self.systems = np.array([row.get("system", "") for row in rows])
        asked = [repr((row.get("question"), row["reference"])) for row in rows]
        self.questions = np.unique(asked, return_inverse=True)[1]
        self._answers = [np.flatnonzero(self.questions == each) for each in set(self.questions)]

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Rows and their questions. Drawing with replacement makes two samples independent."""
        drawn = [self._answers[each] for each in rng.integers(len(self._answers), size=size)]
        questions = np.repeat(np.arange(size), list(map(len, drawn)))
        return np.concatenate(drawn)[:size], questions[:size]

    def of_system(self, system: str) -> tuple[Ints, Ints]:
        rows = np.flatnonzero(self.systems == system)
        return rows, self.questions[rows]

    def alarm(self, before: tuple[Ints, Ints], after: tuple[Ints, Ints]) -> bool:
        """Each model's cut is the best for F1 on the first sample."""
        known, weights = before[0], np.ones(len(before[0]))
        for scores in self.scores:
            curve = trace(scores[known], self.labels[known], weights, F1)
            cut = curve.thresholds[curve.counts.best(F1)]
            then, now = (
                Sample(scores[rows], scores[rows] >= cut, questions)
                for rows, questions in (before, after)
            )
            if compare(baseline(then, weights), now, len(MODELS)).drifted:
                return True
        return False


def main() -> None:
    rng = np.random.default_rng(0)
    headings = " | ".join(f"{before:,} then {after:,}" for before, after in SIZES)
    print(f"| false alarms in {RUNS} runs | {headings} |\n" + "|---" * (1 + len(SIZES)) + "|")
    for name in sorted(file.stem for file in POOLS.glob("*.jsonl")):
        source = Source(name)
        rates = (
            np.mean([source.alarm(*(source.draw(n, rng) for n in sizes)) for _ in range(RUNS)])
            for sizes in SIZES
        )
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)
    source = Source("evouna_nq")
    switches = list(permutations(sorted(set(source.systems)), 2))
    missed = [" to ".join(s) for s in switches if not source.alarm(*map(source.of_system, s))]
    print(f"\nSwitches of answering system on evouna_nq: {len(switches)}. Missed: {missed}")


if __name__ == "__main__":
    main()
