"""Print the tables on guarantees and verdicts: `python -m benchmarks.guarantees [PART...]`."""

from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

import numpy as np
from guarantee import sources, users
from scipy.stats import binom

from cutline.workflow.stats.objective import Objective
from cutline.workflow.stats.pool import Pool

from ..labels.pools import read_pools
from ..options import parse
from ..tables import header, line
from . import defaults, everyday
from .cases import SYNTHETIC_SPECS, Case, precision_cases, recall_cases, synthetic_cases
from .methods import METHODS, foresight

_PARTS = (
    "certified",
    "random-rows",
    "false-pass",
    "verdicts",
    "precision",
    "recall",
    "mismatch",
    "synthetic",
    "users",
    "unnamed",
    "unreachable",
)
_SOURCES = {
    "non-monotone": sources.NON_MONOTONE,
    "heavy ties": sources.TIED,
    "10% flipped": sources.FLIPPED,
}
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


def precision(pools: dict[str, Pool], seeds: int, workers: Executor) -> Iterator[str]:
    cases, budgets = list(precision_cases(pools)), [100, 200]
    yield from compare(cases, budgets, seeds, workers)
    for budget in budgets:
        ideal = np.mean([foresight(case, budget) for case in cases])
        yield f"One exact test of {budget} labels that is told the best cut yields {ideal:.3f}."


def unnamed(pools: dict[str, Pool], seeds: int, workers: Executor) -> Iterator[str]:
    """The recommended model, where none was named."""
    yield from header([f"{everyday.EARLIER_LABELS} earlier labels", "certified", "missed", "yield"])
    for earlier in everyday.EARLIER_OBJECTIVES:
        run = partial(everyday.recommended, earlier=earlier, seeds=seeds)
        certified, missed, gain = np.mean(list(workers.map(run, everyday.rivals(pools))), axis=0)
        yield line([earlier or "none", f"{certified:.0%}", f"{missed:.1%}", f"{gain:.2f}"])


def unreachable(pools: dict[str, Pool], seeds: int, workers: Executor) -> Iterator[str]:
    yield from header(["the most precise cut", "cases", "called unreachable"])
    for kind, cases in everyday.by_reach(pools).items():
        shares = list(workers.map(partial(everyday.called_unreachable, seeds=seeds), cases))
        yield line([kind, len(cases), f"{np.mean(shares):.1%}"])


def awkward_users(seeds: int, workers: Executor) -> Iterator[str]:
    """The share of users who ever see a certificate, and a false one, judged on future rows."""
    edge = sources.KNIFE_EDGE
    trials = [(user, "knife edge", edge, "precision:0.9") for user in users.USERS]
    trials += [
        (users.looks_after_every_batch, name, source, spec)
        for name, source in _SOURCES.items()
        for spec in SYNTHETIC_SPECS
    ]
    yield from header(["user", "source", "target", "ever certified", "ever falsely"])
    for user, name, source, spec in trials:
        run = partial(users.outcome, user, source, Objective.parse(spec))
        shares = np.mean(list(workers.map(run, range(seeds))), axis=0)
        yield line([user.__name__.replace("_", " "), name, spec, *(f"{s:.1%}" for s in shares)])


def main() -> None:
    options = parse(__doc__, _PARTS)
    pools = read_pools(options.pools)
    with ProcessPoolExecutor(options.jobs) as workers:
        table = partial(compare, seeds=options.seeds, workers=workers)
        tables = {
            "certified": defaults.certified(options.seeds),
            "random-rows": defaults.certified(options.seeds, by_question=False),
            "false-pass": defaults.certified(options.seeds, "false-pass:0.1"),
            "verdicts": defaults.verdicts(options.seeds),
            "precision": precision(pools, options.seeds, workers),
            "recall": table(list(recall_cases(pools)), [200]),
            "mismatch": table(list(precision_cases(pools, "mismatch")), [200]),
            "synthetic": table(list(synthetic_cases()), [200]),
            "users": awkward_users(options.seeds, workers),
            "unnamed": unnamed(pools, options.seeds, workers),
            "unreachable": unreachable(pools, options.seeds, workers),
        }
        for part in options.parts:
            print(f"\n## {part}\n")
            for text in tables[part]:
                print(text, flush=True)


if __name__ == "__main__":
    main()
