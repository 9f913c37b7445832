"""Replay `rates` and `compare` on pools that people labelled, and print Markdown tables."""

import argparse
from collections.abc import Iterator, Sequence

import numpy as np

from cutline.workflow.stats.pool import Floats, Pool
from cutline.workflow.stats.rates.comparison import compare_systems

from ..tables import header, line
from .measures import (
    CONFIDENCE,
    LABELS,
    comparisons,
    every_rate,
    looks,
    ppi,
    trial,
    true_difference,
    uniform_variance,
)
from .pools import JUDGES, judged_pool, peer_prediction, two_runs

_PEER_SEEDS = 10
"""ppi-python is quick, so it gets this many times the seeds."""
_SHARED = (0.0, 0.8, 0.9, 0.95)
_LEVEL_LABELS = 300
_DAVINCI = "text-davinci-003_zeroshot", "text-davinci-003_fewshot-n64"


def rates(seeds: range, objective: str = "rates") -> Iterator[str]:
    """Worth, coverage and bias after 100 labels."""
    kinds: dict[str, list[Floats]] = {"overall": [], "a system": [], "a difference": []}
    ratios = []
    yield from header(["pool", "worth", "ppi-python's", "ratio", "coverage", "ppi-python's"])
    for name, judge in JUDGES.items():
        pool, prediction = judged_pool(name, judge), peer_prediction(name)
        runs = [every_rate(pool, objective, seed) for seed in seeds]
        for key in runs[0]:
            [*kinds.values()][len(key)].append(np.array([run[key] for run in runs], dtype=float))
        ours = kinds["overall"][-1]
        peer_seeds = range(_PEER_SEEDS * seeds.start, _PEER_SEEDS * seeds.stop)
        peer = np.array([ppi(pool.labels, prediction, seed) for seed in peer_seeds], dtype=float)
        worth = [
            uniform_variance(pool.labels, LABELS) / np.mean(t[:, 0] ** 2) for t in (ours, peer)
        ]
        ratios.append(worth[0] / worth[1])
        figures = (f"{x:.2f}" for x in (*worth, ratios[-1]))
        yield line([name, *figures, *(f"{t[:, 2].mean():.1%}" for t in (ours, peer))])
    yield line(["mean", "", "", f"{np.mean(ratios):.2f}", "", ""])
    yield ""
    yield from _coverage_and_bias(kinds)


def _coverage_and_bias(kinds: dict[str, list[Floats]]) -> Iterator[str]:
    titles = ["figure", "count", "coverage (worst)", "for these rows (worst)", "width"]
    yield from header([*titles, "bias", "largest mean error (its standard error)"])
    for kind, found in kinds.items():
        errors, covered, file_covered, widths = np.array(found).transpose(2, 0, 1)
        means, noise = errors.mean(axis=1), errors.var(axis=1, ddof=1) / errors.shape[1]
        # The root mean square of the biases, less what the finite number of seeds adds to it.
        bias, worst = np.sqrt(max(np.mean(means**2 - noise), 0)), np.abs(means).argmax()
        shares = (f"{c.mean():.1%} ({c.mean(axis=1).min():.1%})" for c in (covered, file_covered))
        largest = f"{100 * abs(means[worst]):.1f} ({100 * np.sqrt(noise[worst]):.1f})"
        sizes = f"{100 * widths.mean():.0f}", f"{100 * bias:.2f}"
        yield line([kind, len(found), *shares, *sizes, largest])


def thresholds(seeds: range) -> Iterator[str]:
    """The same, where the labels were drawn for thresholds."""
    return rates(seeds, "macro-f1")


def runs(seeds: range) -> Iterator[str]:
    """Worth of 100 labels for two runs, over labelling both answers to 50 random questions."""
    yield from header(["pool", "questions", *(f"{s:.0%} shared" for s in _SHARED), "coverage"])
    for name, judge in JUDGES.items():
        pool, cells, covered = judged_pool(name, judge), [], []
        for shared in _SHARED:
            errors, baseline = [], []
            for seed in seeds:
                pair = two_runs(pool, shared, seed)
                *_, sample = looks(pair, "compare:a,b", seed)
                last = compare_systems(sample, "a", "b", CONFIDENCE)
                found = trial(last.difference, true_difference(pair, "a", "b"))
                a, b = np.split(pair.labels, 2)
                errors.append(found.error)
                baseline.append(uniform_variance(b - a, LABELS // 2))
                if last.difference.labels != last.difference.rows:
                    covered.append(found.file_covered)
            if last.difference.labels == last.difference.rows:
                cells.append("exact")
                break  # Runs that share more have fewer answers to label.
            cells.append(f"{np.mean(baseline) / np.mean(np.square(errors)):.3g}x")
        cells += ["exact"] * (len(_SHARED) - len(cells))
        yield line([name, len(a), *cells, f"{np.mean(covered):.1%}" if covered else ""])


def level(seeds: range) -> Iterator[str]:
    """How often `better` or `worse` is ever declared between level systems, in 12 looks."""
    yield from header(["pool", "all runs", "those that share no answer", "those that share 80%"])
    for name, judge in JUDGES.items():
        pool = judged_pool(name, judge)
        declared = np.array([_told_apart(two_runs(pool, s % 2 * 0.8, s, 500), s) for s in seeds])
        apart = np.array(seeds) % 2 == 0
        shares = declared.mean(), declared[apart].mean(), declared[~apart].mean()
        yield line([name, *(f"{share:.1%}" for share in shares)])


def _told_apart(pair: Pool, seed: int) -> bool:
    for look in comparisons(pair, "a", "b", seed, _LEVEL_LABELS):
        if look.verdict in ("better", "worse"):
            return True
        if look.difference.labels == look.difference.rows:
            break
    return False


def davinci(seeds: range) -> Iterator[str]:
    """People prefer davinci's few-shot answers, and the davinci judge its zero-shot ones."""
    pool = judged_pool("nq301_systems", "judge_davinci003")
    found = [[*comparisons(pool, *_DAVINCI, seed, 400)] for seed in seeds]
    yield from header(["labels", "ever `worse`", "estimate below 0", "mean estimate", "truth"])
    for batches in (4, 8, 12, 16):
        wrong = np.mean([any(look.verdict == "worse" for look in run[:batches]) for run in found])
        values = np.array([run[batches - 1].difference.value for run in found])
        points = (f"{100 * x:+.1f}" for x in (values.mean(), true_difference(pool, *_DAVINCI)))
        yield line([25 * batches, f"{wrong:.1%}", f"{np.mean(values < 0):.1%}", *points])


PARTS = {part.__name__: part for part in (rates, thresholds, runs, level, davinci)}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args(arguments)
    for name in options.parts:
        print(f"\n{PARTS[name].__doc__}\n")
        for text in PARTS[name](range(options.first_seed, options.first_seed + options.seeds)):
            print(text, flush=True)


if __name__ == "__main__":
    main()
