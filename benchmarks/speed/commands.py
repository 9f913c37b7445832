"""The commands that work on a workspace, as whole processes and once loaded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cutline import Workspace

from .figure import CUTLINE, Figure, Usage, run, timed
from .importing import SCORES, SIZES, write_rows

_REPEATS = 3
_OTHERS = ("export", "report", "labels export")


def measure(scratch: Path) -> Iterator[Figure]:
    yield Figure("`--help`", min(run(CUTLINE, "--help").seconds for _ in range(_REPEATS)))
    rounds = {}
    for size in SIZES:
        data, path = write_rows(scratch / f"{size}.jsonl", size), scratch / f"{size}.db"
        run(CUTLINE, "-w", path, "import", data, *SCORES)
        with Workspace(path) as workspace:
            workspace.sample(40)
            _label(workspace)
            calibrating, sampling = _once_loaded(workspace)
            whole = []
            for _ in range(_REPEATS):
                whole.append([_run(path, step) for step in ("calibrate", "sample")])
                _label(workspace)
        rounds[size] = min(sum(usage.seconds for usage in pair) for pair in whole)
        rows = f"{size:,} rows"
        yield Figure(f"`calibrate`, once loaded, {rows}", calibrating)
        yield Figure(f"`sample`, once loaded, {rows}", sampling)
        against = ("the same at 10,000", rounds[10_000]) if size > 10_000 else ("", None)
        yield Figure(f"`calibrate` then `sample`, {rows}", rounds[size], "s", *against)
        status = min(_run(path, "status") for _ in range(_REPEATS))
        yield Figure(f"`status`, {rows}", status.seconds)
        others = [_run(path, command) for command in _OTHERS]
        for command, usage in zip(_OTHERS, others, strict=True):
            yield Figure(f"`{command}`, {rows}", usage.seconds)
    peak = max(usage.peak_mb for usage in (*whole[0], status, *others))
    yield Figure(f"peak memory of those commands, {rows}", peak, "MB")

    run(CUTLINE, "-w", path, "import", data, *SCORES, "--label", "human")
    for command in ("calibrate", *_OTHERS):
        usage = _run(path, command)
        work = f"`{command}`, {rows}, all labelled"
        yield Figure(work, usage.seconds)
        yield Figure(f"peak memory, {work}", usage.peak_mb, "MB")


def _run(path: Path, command: str) -> Usage:
    output = ("-o", path.with_suffix(".html")) if command == "report" else ()
    return run(CUTLINE, "-w", path, *command.split(), *output)


def _once_loaded(workspace: Workspace) -> tuple[float, float]:
    """The quickest of a few rounds, each on new labels so that no result is reused."""
    rounds = []
    for _ in range(_REPEATS):
        rounds.append((timed(workspace.calibrate), timed(lambda: workspace.sample(10))))
        _label(workspace)
    calibrating, sampling = np.min(rounds, axis=0)
    return calibrating, sampling


def _label(workspace: Workspace) -> None:
    """Answer the waiting rows, mostly as their first score would have it."""
    pool, rng = workspace.pool(), np.random.default_rng(0)
    scores = pool.scores[:, 0]
    matches = scores + rng.normal(0, scores.std() / 2, len(scores)) > np.median(scores)
    given = dict(zip(pool.numbers.tolist(), matches.tolist(), strict=True))
    workspace.add_labels({row.id: given[row.number] for row in workspace.waiting()})
