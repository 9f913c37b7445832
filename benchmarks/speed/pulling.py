"""`pull` of 1,000 labels among 5,000 tasks on a real Label Studio, beside the SDK's own list."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from label_studio_sdk import LabelStudio

from cutline.workflow.labelling.label_studio.page import task_data
from cutline.workflow.labelling.label_studio.queue import load
from cutline.workflow.workspace import Workspace
from support.studio import result, running

from .figure import POOLS, Figure, timed

TASKS, LABELS, RUNS = 5000, 1000, 3


def measure(scratch: Path) -> Iterator[Figure]:
    with running(scratch / "home") as studio, Workspace(scratch / "pushed.db") as pushed:
        pushed.import_file(POOLS / "evouna_nq.jsonl", scores={"e5": "e5"})
        drawn = pushed.sample(TASKS)
        pushed.labelling_link()
        project = load(pushed.store).project
        # One import stands in for a thousand submissions, which would take minutes.
        labelled = [
            {"data": task_data(row), "annotations": [{"result": result("match")}]}
            for row in drawn[:: TASKS // LABELS]
        ]
        studio.call("POST", f"/api/projects/{project}/import", json=labelled)
        pushed.push()
        sdk = LabelStudio(base_url=studio.url, api_key=studio.token)

        def pull() -> None:
            with Workspace(shutil.copy(pushed.path, scratch / "pulled.db")) as copy:
                assert copy.pull().new == LABELS

        def iterate() -> None:
            assert sum(1 for _ in sdk.tasks.list(project=project)) == TASKS

        ours, theirs = zip(*((timed(pull), timed(iterate)) for _ in range(RUNS)), strict=True)
    yield Figure(
        f"`pull` of {LABELS:,} labels among {TASKS:,} tasks, once loaded",
        median(ours),
        against="iterating the SDK's `tasks.list`",
        theirs=median(theirs),
    )
