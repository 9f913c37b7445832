"""The whole loop on nq301 through the installed command: `python -m benchmarks.loop`.

The rows are scored afresh, and their `human` column is replayed through a real Label Studio.
"""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.metrics import f1_score, precision_recall_curve

from cutline import Workspace, load_thresholds
from cutline.db import scores
from support.studio import running

from .speed.figure import CUTLINE, POOLS

POOL = POOLS / "nq301.jsonl"
BATCHES = 4


def cutline(*arguments: object) -> Any:
    command = [CUTLINE, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def human_labels(pool: Path) -> list[bool]:
    return [bool(json.loads(line)["human"]) for line in pool.read_bytes().splitlines()]


def verdicts(pool: Path) -> dict[str, str]:
    """What the pool's own labellers said, by the key of a task."""
    with Workspace() as workspace:
        labelled = zip(workspace.rows(), human_labels(pool), strict=True)
        return {row.key: "match" if human else "mismatch" for row, human in labelled}


def print_thresholds(pool: Path) -> None:
    """Each cut with its estimate, beside what all of the pool's labels say of it."""
    result, human = cutline("calibrate"), human_labels(pool)
    print(f"\n{result['labels']} labels. {result['recommendation']}\n")
    print("| model | verdict | threshold | estimated F1 | F1 on all rows | best possible |")
    print("|---|---|---|---|---|---|")
    with Workspace() as workspace:
        for name, model in result["models"].items():
            score, cut = scores.read(workspace.store, name), model["threshold"]
            precision, recall, _ = precision_recall_curve(human, score)
            best = (2 * precision * recall / (precision + recall).clip(1e-9)).max()
            estimate = "{value:.3f} ({low:.3f} to {high:.3f})".format(**model["f1"])
            print(
                f"| {name} | {model['verdict']} | {cut:.4g} | {estimate} "
                f"| {f1_score(human, score >= cut):.3f} | {best:.3f} |"
            )


def main() -> None:
    seconds: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timing(step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[step].append(time.perf_counter() - start)

    def step(command: str, *arguments: object) -> Any:
        with timing(command):
            return cutline(command, *arguments)

    with TemporaryDirectory() as scratch, chdir(scratch), ExitStack() as stack:
        step("import", POOL)
        step("score")
        truth = verdicts(POOL)
        with timing("studio start"):
            studio = stack.enter_context(running(Path(scratch) / "home"))
        for _ in range(BATCHES):
            step("sample")
            project = step("push")["project"]
            with timing("label through the API"):
                studio.work(project, lambda task: truth[task["data"]["cutline_key"]])
            step("pull")
            step("calibrate")
        step("export", "-o", "thresholds.json")
        assert load_thresholds("thresholds.json")

        print("| step | runs | seconds each |\n|---|---|---|")
        for name, times in seconds.items():
            print(f"| {name} | {len(times)} | {sum(times) / len(times):.1f} |")
        print_thresholds(POOL)


if __name__ == "__main__":
    main()
