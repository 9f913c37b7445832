"""Small made-up files of scored rows."""

from pathlib import Path

import numpy as np

from support.data import write_jsonl


def made_up(count, seed=0, start=0):
    """Rows with distinct texts, a telling score `good`, a useless `noise` and a `human` label."""
    rng = np.random.default_rng(seed)
    good, noise = rng.random((2, count))
    human = rng.random(count) < 1 / (1 + np.exp(-12 * (good - 0.5)))
    return [
        {
            "id": f"r{start + i}",
            "question": f"question {start + i}",
            "reference": f"reference {start + i}",
            "response": f"answer number{start + i}",
            "good": good[i],
            "noise": noise[i],
            "human": int(human[i]),
        }
        for i in range(count)
    ]


def scored(scores, labels):
    """Rows with the given scores, as `good`, and labels."""
    return [
        {**row, "good": float(score), "human": int(label)}
        for row, score, label in zip(made_up(len(scores)), scores, labels, strict=True)
    ]


def load(workspace, records, name="rows.jsonl", **options):
    """Import the records, and return their labels by id."""
    options = {"scores": {"good": "good", "noise": "noise"}, **options}
    workspace.import_file(write_jsonl(Path(name), records), **options)
    return {record["id"]: record["human"] for record in records}
