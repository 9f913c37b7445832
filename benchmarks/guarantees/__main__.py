"""Print the tables of docs/guarantees.md: `python -m benchmarks.guarantees [PART...]`."""

import argparse
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import binom

from cutline.workflow.objective import Objective
from tests.guarantee import sources, users

from .cases import Case, precision_cases, read_pools, recall_cases
from .methods import METHODS

_POOLS = Path(__file__).parents[3] / "shared" / "data" / "pools"
_PARTS = ("precision", "recall", "mismatch", "synthetic", "users")
_SOURCES = {
    "non-monotone": sources.NON_MONOTONE,
    "heavy ties": sources.TIED,
    "10% flipped": sources.FLIPPED,
}
_SPECS = ("precision:0.8", "precision:0.9", "recall:0.9")
_RISK = 0.1


def run_case(case: Case, budgets: list[int], seeds: int) -> np.ndarray:
    """(methods, budgets, 2). The share of runs that miss the target, and the mean yield."""
    outcomes = [
        [[case.judge(method(case, budget, seed)) for seed in range(seeds)] for budget in budgets]
        for method in METHODS.values()
    ]
    return np.mean(outcomes, axis=2)


def compare(cases: list[Case], budgets: list[int], seeds: int, workers: Executor) -> Iterator[str]:
    """Each pool on a line, as `yield (missed)`."""
    figures = np.array(list(workers.map(partial(run_case, budgets=budgets, seeds=seeds), cases)))
    names = np.array([case.name for case in cases])
    yield from header(["pool", "cases", "labels", *METHODS])
    for column, budget in enumerate(budgets):
        for name in [*dict.fromkeys(names), "all"]:
            rows = figures[(names == name) | (name == "all"), :, column]
            cells = (f"{gain:.3f} ({missed:.1%})" for missed, gain in rows.mean(axis=0))
            yield line([name, len(rows), budget, *cells])
    worst = figures[:, 0, :, 0].max()
    yield (
        f"\nCutline's worst case misses in {worst:.0%} of runs. Above "
        f"{binom.ppf(0.95, seeds, _RISK) / seeds:.0%} would be significantly over {_RISK:.0%}."
    )


def synthetic_cases() -> Iterator[Case]:
    for name, source in _SOURCES.items():
        for spec in _SPECS:
            yield Case(name, source.pool(5000, seed=0), Objective.parse(spec, model="m0"))


def awkward_users(seeds: int, workers: Executor) -> Iterator[str]:
    """The share of users who ever see a certificate, and a false one, judged on future rows."""
    edge = sources.KNIFE_EDGE
    trials = [(user, "knife edge", edge, "precision:0.9") for user in users.USERS]
    trials += [
        (users.looks_after_every_batch, name, source, spec)
        for name, source in _SOURCES.items()
        for spec in _SPECS
    ]
    yield from header(["user", "source", "target", "ever certified", "ever falsely"])
    for user, name, source, spec in trials:
        run = partial(users.outcome, user, source, Objective.parse(spec))
        shares = np.mean(list(workers.map(run, range(seeds))), axis=0)
        yield line([user.__name__.replace("_", " "), name, spec, *(f"{s:.1%}" for s in shares)])


def line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def header(titles: list[str]) -> list[str]:
    return [line(titles), line("---" for _ in titles)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(_PARTS)}")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--pools", type=Path, default=_POOLS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not (pools := read_pools(options.pools)):
        parser.error(f"no .jsonl pool in {options.pools}")
    with ProcessPoolExecutor(options.jobs) as workers:
        table = partial(compare, seeds=options.seeds, workers=workers)
        tables = {
            "precision": table(list(precision_cases(pools)), [100, 200]),
            "recall": table(list(recall_cases(pools)), [200]),
            "mismatch": table(list(precision_cases(pools, "mismatch")), [200]),
            "synthetic": table(list(synthetic_cases()), [200]),
            "users": awkward_users(options.seeds, workers),
        }
        for part in options.parts or _PARTS:
            print(f"\n## {part}\n")
            for text in tables[part]:
                print(text, flush=True)


if __name__ == "__main__":
    main()
