"""The same measure for an earlier release, through its public API. Prints the error of each split.

It runs with that release first on PYTHONPATH, and reads rows and splits as JSON on standard input.
The rows are scored once, and each half then imports those scores.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cutline
from cutline.db import scores


def _write(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def _error(
    folder: Path, rows: list[dict], models: list[str], unseen: np.ndarray, seed: int
) -> float:
    half = [row for row, left_out in zip(rows, unseen, strict=True) if not left_out]
    labels = {str(row["id"]): bool(row["human"]) for row in half}
    with cutline.Workspace(folder / f"{seed}.db") as workspace:
        workspace.import_file(_write(folder / "half.jsonl", half), scores={m: m for m in models})
        for _ in range(4):
            workspace.add_labels(
                {row.id: labels[row.id] for row in workspace.sample(25, seed=seed)}
            )
        result = workspace.calibrate()
    passes = np.mean(list(labels.values())) > 0.5
    if name := result.recommended:
        passes = np.array([row[name] for row in rows]) >= result.models[name].threshold
    return 100 * float(np.mean((passes != np.array([bool(row["human"]) for row in rows]))[unseen]))


def main() -> None:
    rows, splits = json.load(sys.stdin)
    with TemporaryDirectory() as scratch, cutline.Workspace(Path(scratch, "all.db")) as workspace:
        workspace.import_file(_write(Path(scratch, "all.jsonl"), rows))
        workspace.score()
        models = {
            f"m{i}": scores.read(workspace.store, m.name) for i, m in enumerate(workspace.models())
        }
        rows = [row | {name: own[i] for name, own in models.items()} for i, row in enumerate(rows)]
        found = [
            _error(Path(scratch), rows, [*models], np.array(s), i) for i, s in enumerate(splits)
        ]
    print(json.dumps(found))


if __name__ == "__main__":
    main()
