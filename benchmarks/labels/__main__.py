"""Print the tables of docs/method.md: `python -m benchmarks.labels [PART...]`."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from cutline.workflow.stats.subsample import LIMIT

from ..options import parse
from ..tables import header, line
from .peers import PEERS
from .plot import plot
from .pools import SYNTHETIC
from .runs import Outcome, regret_on_part
from .study import THINNED, Study, truth
from .topics import BATCH, TOPICS, touched

BUDGET = 100
BUDGETS = (50, 100, 150, 200, 300)
_LARGE = 100_000
PLOT = Path(__file__).parents[2] / "docs" / "images" / "regret.png"


def efficiency(study: Study) -> Iterator[str]:
    yield from _regrets(study, study.real, list(PEERS))


def rare(study: Study) -> Iterator[str]:
    yield from _regrets(study, [name + THINNED for name in study.real], list(PEERS)[:2])


def misspecified(study: Study) -> Iterator[str]:
    yield from _regrets(study, list(SYNTHETIC), list(PEERS)[:2])


def _regrets(study: Study, names: list[str], peers: list[str]) -> Iterator[str]:
    yield from header(["pool", "Cutline", *peers, "uniform labels to match"])
    for title, pools in [*((name, [name]) for name in names), ("**mean**", names)]:
        ours = np.mean([study.ours(name, BUDGET).regret for name in pools])
        theirs = (np.mean([study.theirs(n, peer, BUDGET) for n in pools]) for peer in peers)
        regrets = (f"{regret:.2f}" for regret in (ours, *theirs))
        yield line([title, *regrets, study.labels_to_match(pools, ours)])


def intervals(study: Study) -> Iterator[str]:
    yield from header(["pool", "precision", "recall", "F1", "bias of F1", "width of F1"])
    rows = {name: study.ours(name, BUDGET) for name in study.real}
    rows["**mean**"] = Outcome(*np.mean(list(rows.values()), axis=0))
    rows |= {name: study.ours(name, BUDGET) for name in SYNTHETIC}
    thin = [study.ours(name + THINNED, BUDGET) for name in study.real]
    rows["thinned, mean"] = Outcome(*np.mean(thin, axis=0))
    for name, it in rows.items():
        covered = (f"{s:.0%}" for s in (it.precision_covered, it.recall_covered, it.f1_covered))
        yield line([name, *covered, f"{it.f1_error:+.1f}", f"{it.f1_width:.1f}"])


def verdicts(study: Study) -> Iterator[str]:
    """Recommended model ready (any model ready too soon), then `no_signal` at 200 labels."""
    yield from header(["pool", *(f"{budget} labels" for budget in BUDGETS), "`no_signal` at 200"])
    for name in study.real:
        runs = (study.ours(name, budget) for budget in BUDGETS)
        cells = (f"{it.recommended_ready:.0%} ({it.ready_too_soon:.1%})" for it in runs)
        yield line([name, *cells, f"{study.ours(name, 200).no_signal:.0%}"])


def topics(study: Study) -> Iterator[str]:
    yield from header([f"topics of {TOPICS} in {BATCH} rows", "Cutline", "uniform"])
    for name in study.real:
        counts = touched(study.folder / f"{name}.jsonl", truth(study.folder, name), study.seeds)
        yield line([name, *(f"{count:.1f}" for count in counts)])


def subsampled(study: Study) -> Iterator[str]:
    """The regret on all rows of a large pool, of cuts made on all of them and on the subsample."""
    yield from header(["rows that Cutline saw", f"regret on all {_LARGE:,}"])
    for size in (_LARGE, LIMIT):
        regrets = study.over_seeds(partial(regret_on_part, _LARGE, size, BUDGET))
        error = np.std(regrets) / len(regrets) ** 0.5
        yield line([f"{size:,}", f"{np.mean(regrets):.2f} ± {error:.2f}"])


def curve(study: Study) -> Iterator[str]:
    plot(study, BUDGETS, PLOT)
    yield f"Drew {PLOT.name}."


PARTS = {
    part.__name__: part
    for part in (efficiency, rare, misspecified, intervals, verdicts, topics, subsampled, curve)
}


def main() -> None:
    options = parse(__doc__, PARTS)
    with ProcessPoolExecutor(options.jobs) as workers:
        study = Study(options.pools, options.seeds, workers)
        for name in options.parts:
            print(f"\n## {name}\n")
            for text in PARTS[name](study):
                print(text, flush=True)


if __name__ == "__main__":
    main()
