"""What 100 labels buy, and whether the intervals hold: `python -m benchmarks.labels [PART...]`."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from cutline.workflow.stats.objective import DEFAULT_OBJECTIVE
from cutline.workflow.stats.subsample import LIMIT

from ..options import parse
from ..tables import header, line
from .peers import PEERS
from .plot import plot
from .pools import SYNTHETIC
from .runs import FIGURES, POOR_KAPPA, Outcome, mean, regret_on_part
from .study import BUDGET, JUDGED, SEPARATED, THINNED, UNIFORM, Study, truth
from .topics import BATCH, TOPICS, touched

_LARGE = 100_000
PLOT = Path(__file__).parents[2] / "docs" / "images" / "regret.png"


def separation(study: Study) -> Iterator[str]:
    yield from _coverage({name: study.ours(name) for name in SEPARATED})


def intervals(study: Study) -> Iterator[str]:
    names = [*study.real, *JUDGED]
    yield from _coverage({name: study.ours(name) for name in names})
    yield ""
    yield from _coverage({f"{name}, blend": study.blend(name) for name in names})


def _coverage(runs: Mapping[str, list[Outcome]]) -> Iterator[str]:
    yield from header(["pool", *FIGURES, "bias of F1", "width of F1"])
    means = {name: mean(found) for name, found in runs.items()}
    for name, it in {**means, "**mean**": mean(list(means.values()))}.items():
        covered = (f"{share:.0%}" for share in it.coverages)
        yield line([name, *covered, f"{it.f1_error:+.1f}", f"{it.f1_width:.1f}"])


def verdicts(study: Study) -> Iterator[str]:
    """Shares of all models' results, the blend's too, and of runs with any wrong `ready`."""
    poor = f"kappa under {POOR_KAPPA}"
    titles = [poor, "`ready`", "`ready`, regret over 2", f"`ready`, {poor}", "runs with one"]
    yield from header(["pool", *titles])
    rows = {name: study.runs(name, DEFAULT_OBJECTIVE) for name in (*study.real, *JUDGED)}
    rows["synthetic"] = [run for name in SEPARATED for run in study.runs(name, DEFAULT_OBJECTIVE)]
    for name, runs in rows.items():
        it = mean([outcome for run in runs for outcome in run.values()])
        wrong = np.mean([any(found.ready_though_poor for found in run.values()) for run in runs])
        shares = (it.poor, it.ready, it.ready_too_soon, it.ready_though_poor, wrong)
        yield line([name, *(f"{share:.1%}" for share in shares)])


def efficiency(study: Study) -> Iterator[str]:
    yield from _regrets(study, study.real, DEFAULT_OBJECTIVE, [UNIFORM])


def efficiency_f1(study: Study) -> Iterator[str]:
    yield from _regrets(study, study.real, "f1", [UNIFORM])


def peers(study: Study) -> Iterator[str]:
    yield from _regrets(study, study.real, DEFAULT_OBJECTIVE, list(PEERS))


def rare(study: Study) -> Iterator[str]:
    yield from _regrets(study, [name + THINNED for name in study.real], "f1", list(PEERS)[:2])


def misspecified(study: Study) -> Iterator[str]:
    yield from _regrets(study, list(SYNTHETIC), DEFAULT_OBJECTIVE, list(PEERS)[:2])
    yield ""
    yield from _coverage({name: study.ours(name) for name in SYNTHETIC})


def _regrets(study: Study, names: list[str], spec: str, peers: list[str]) -> Iterator[str]:
    yield from header([f"pool, under `{spec}`", "Cutline", *peers, "uniform labels to match"])
    for title, pools in [*((name, [name]) for name in names), ("**mean**", names)]:
        ours = np.mean([mean(study.ours(name, spec)).regret for name in pools])
        theirs = (np.mean([study.theirs(n, spec, peer, BUDGET) for n in pools]) for peer in peers)
        regrets = (f"{regret:.2f}" for regret in (ours, *theirs))
        yield line([title, *regrets, study.labels_to_match(pools, spec, float(ours))])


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
    plot(study, PLOT)
    yield f"Drew {PLOT.name}."


PARTS = {
    part.__name__: part
    for part in (
        *(separation, intervals, verdicts, efficiency, efficiency_f1, curve),
        *(peers, rare, misspecified, topics, subsampled),
    )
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
