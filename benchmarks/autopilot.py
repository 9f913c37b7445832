"""Autopilot on evouna_nq against a real Label Studio: `python -m benchmarks.autopilot`.

Two accounts replay the `human` column at once, one of them wrong 10% of the time, and the
server is stopped and started on the way.
"""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from support.studio import keys, running

from .loop import cutline, print_thresholds, verdicts
from .speed.figure import CUTLINE, POOLS

POOL = POOLS / "evouna_nq.jsonl"
BUDGET, OVERLAP, RESTART_AT = 400, 0.3, 30
READING_SECONDS = 3

_OPPOSITE = {"match": "mismatch", "mismatch": "match"}


def main() -> None:
    def label(person, error_rate: float) -> None:
        while pilot.poll() is None:
            try:
                task = person.next_task(project)
                time.sleep(READING_SECONDS)
                if task:
                    key = task["data"]["cutline_key"]
                    wrong = random.Random(key).random() < error_rate
                    person.annotate(task, _OPPOSITE[truth[key]] if wrong else truth[key])
                    submitted.append(key)
            except httpx.TransportError:
                time.sleep(READING_SECONDS)

    submitted: list[str] = []
    with TemporaryDirectory() as scratch, chdir(scratch), running(Path(scratch, "home")) as studio:
        cutline("import", POOL, *(f"--score={name}={name}" for name in ("minilm", "e5", "multi")))
        truth, colleague = verdicts(POOL), studio.colleague()
        cutline("sample")
        project = cutline("push", "--overlap", OVERLAP)["project"]
        pilot = subprocess.Popen([CUTLINE, "pull", "--watch", "--auto", f"--budget={BUDGET}"])
        with ThreadPoolExecutor() as pool:
            people = [pool.submit(label, studio, 0), pool.submit(label, colleague, 0.1)]
            try:
                while len(submitted) < RESTART_AT and pilot.poll() is None:
                    time.sleep(1)
                cutline("studio", "stop")
                cutline("studio", "start")
                for person in people:
                    person.result()
            finally:
                pilot.terminate()

        cutline("pull")
        tasks, team = studio.tasks(project), cutline("agreement")
        on_server = sum(len(task["annotations"]) for task in tasks)
        stored = sum(person["labels"] for person in team["people"])
        print(f"\nExit status {pilot.wait()}. {len(tasks)} tasks for {len(set(keys(tasks)))} rows.")
        print(f"{on_server} annotations on the server, {stored} in the workspace.")
        print(team["sentence"])
        print_thresholds(POOL)


if __name__ == "__main__":
    main()
