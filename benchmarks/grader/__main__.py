"""Print the grader's tables: `python -m benchmarks.grader [PART...]`."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cutline.workflow.stats.blend import BLEND, CASCADE
from cutline.workflow.stats.metrics import Counts

from ..scored import records, scored_pool
from ..tables import header, line
from .replay import JUDGE, Replay, replay, unseen_half, with_judge

POOLS = ("evouna_nq", "nq301_judged", "truthfulqa", "sick", "diverqa")
FURTHER = ("lcqmc", "mtrag")
_FIGURES = ("accuracy", "macro_f1", "precision", "recall")


def errors(options: argparse.Namespace, budget: int) -> Iterator[str]:
    """Errors on the unseen half. Coverage and bias are against all the rows of the pool."""
    yield from header(
        [
            *(f"{budget} labels", "recommended", "blend", "best single model"),
            *("blend's coverage", "bias of its accuracy"),
        ]
    )
    rows = []
    for name in (*POOLS, *FURTHER):
        pool = scored_pool(name)
        runs = [replay(pool, unseen_half(name, s), budget, s) for s in range(options.seeds)]
        singles = [np.mean([run.error(model.name) for run in runs]) for model in pool.models]
        rows.append(
            [
                np.mean([run.error(run.result.recommended) for run in runs]),
                np.mean([run.error(BLEND) for run in runs]),
                min(singles),
                *np.mean([_honesty(run) for run in runs], axis=0),
            ]
        )
        yield line([name, *(f"{value:.1f}" for value in rows[-1])])
        if name == POOLS[-1]:
            yield line(["**mean**", *(f"{value:.1f}" for value in np.mean(rows, axis=0))])


def cascade(options: argparse.Namespace) -> Iterator[str]:
    yield from header(["pool", "judge", "rows sent", "cascade's error", "judge's", "blend's"])
    recorded = [("nq301_judged", "judge_gpt4"), ("mtrag", "judge_ragas_faithfulness")]
    for name, column in (*recorded, *((name, None) for name in POOLS)):
        pool, found = scored_pool(name), []
        for seed in range(options.seeds):
            slips = np.random.default_rng([seed, 97]).random(len(pool)) < 0.03
            verdicts = (
                [row[column] or 0 for row in records(name)] if column else pool.labels ^ slips
            )
            run = replay(
                with_judge(pool, np.array(verdicts, float)), unseen_half(name, seed), 100, seed
            )
            sent = run.fitted.cascade.cascade.escalates(run.scores[BLEND])[run.unseen].mean()
            found.append([100 * sent, *map(run.error, (CASCADE, JUDGE, BLEND))])
        cells = (f"{value:.1f}" for value in np.mean(found, axis=0))
        yield line([name, column or "simulated, 97% right", *cells])


def released(options: argparse.Namespace) -> Iterator[str]:
    yield from header(["100 labels", "the earlier release"])
    for name in (*POOLS, *FURTHER) if options.released else ():
        splits = [unseen_half(name, seed).tolist() for seed in range(options.seeds)]
        printed = subprocess.check_output(
            [sys.executable, "-P", Path(__file__).with_name("released.py")],
            input=json.dumps([records(name), splits]),
            env=os.environ | {"PYTHONPATH": str(options.released)},
            text=True,
        )
        yield line([name, f"{np.mean(json.loads(printed)):.1f}"])


def _honesty(run: Replay) -> tuple[float, float]:
    """The share of the blend's intervals that hold the truth, and its accuracy's error."""
    passes, model = run.passes(BLEND), run.result.models[BLEND]
    matches, mismatches = (
        np.array([np.sum(passes & y), np.sum(y)]) for y in (run.labels, ~run.labels)
    )
    counts = Counts(matches, mismatches, "match")
    pairs = [(getattr(model, name), getattr(counts, name)()[0]) for name in _FIGURES]
    held = [figure is not None and figure.low <= truth <= figure.high for figure, truth in pairs]
    return 100 * np.mean(held), 100 * (model.accuracy.value - pairs[0][1]) if model.accuracy else 0


PARTS = {
    "100": lambda options: errors(options, 100),
    "50": lambda options: errors(options, 50),
    "cascade": cascade,
    "released": released,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []], default=[])
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--released", type=Path, help="a folder whose `cutline` is an old checkout")
    given = parser.parse_args()
    for part in given.parts or PARTS:
        for row in PARTS[part](given):
            print(row, flush=True)
        print()
