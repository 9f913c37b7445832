"""Reading files. Importing runs beside the least that any importer into SQLite must do."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from .figure import CUTLINE, Figure, Usage, run

SIZES = (100, 10_000, 1_000_000)
SCORES = ("--score", "a=a", "--score", "b=b", "--score", "c=c")

BARE = Path(__file__).with_name("importing_peer.py")

_BLOCK = 10_000
_WORDS = np.array(["".join(word) for word in product("bdfklmnprstv", "aeiou", repeat=2)], object)


def measure(scratch: Path) -> Iterator[Figure]:
    for size in SIZES:
        data, workspace = write_rows(scratch / f"{size}.jsonl", size), scratch / f"{size}.db"
        bare = run(sys.executable, BARE, data, scratch / f"bare-{size}.db")
        ours = run(CUTLINE, "-w", workspace, "import", data, *SCORES)
        yield Figure(f"`import`, {size:,} rows", ours.seconds, "s", "a bare loop", bare.seconds)
    yield Figure(f"peak memory, `import`, {size:,} rows", ours.peak_mb, "MB")
    for work, usage in _other_readers(data, workspace, scratch):
        yield Figure(f"{work}, {size:,} rows", usage.seconds)
        yield Figure(f"peak memory, {work}, {size:,} rows", usage.peak_mb, "MB")


def _other_readers(data: Path, imported: Path, scratch: Path) -> Iterator[tuple[str, Usage]]:
    thinned, thresholds = scratch / "thinned.db", scratch / "thresholds.json"
    labelled = ("import", data, *SCORES, "--label", "human")
    yield "`import --label`", run(CUTLINE, "-w", scratch / "labelled.db", *labelled)
    yield "`import --max-rows 10000`", run(CUTLINE, "-w", thinned, *labelled, "--max-rows", "10000")
    yield "`import` again", run(CUTLINE, "-w", imported, "import", data, *SCORES)
    yield "`labels import`", run(CUTLINE, "-w", imported, "labels", "import", data)
    run(CUTLINE, "-w", thinned, "export", "-o", thresholds)
    judged = (data, "--thresholds", thresholds)
    yield "`apply`", run(CUTLINE, "apply", *judged, "-o", scratch / "decisions.csv")
    yield "`check`", run(CUTLINE, "check", *judged)


def write_rows(path: Path, count: int) -> Path:
    """JSON Lines of about 350 bytes a row. Scores `a`, `b` and `c` predict `human`, `a` best."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, count, _BLOCK):
            rows = _made_up(rng, start, min(_BLOCK, count - start))
            file.writelines(orjson.dumps(row) + b"\n" for row in rows)
    return path


def _made_up(rng: np.random.Generator, start: int, size: int) -> Iterator[dict[str, Any]]:
    human = rng.random(size) < 0.6
    separation = np.array([2.0, 1.5, 1.0])
    scores = 0.6 + 0.4 * np.tanh((human[:, None] * separation + rng.normal(size=(size, 3))) / 3)
    words = _WORDS[(len(_WORDS) * rng.random((size, 45)) ** 2).astype(int)]
    copied = rng.random((size, 8)) < np.where(human, 0.5, 0.25)[:, None]
    words[:, 20:28] = np.where(copied, words[:, 12:20], words[:, 20:28])
    rows = zip(words.tolist(), human.tolist(), scores.round(8).tolist(), strict=True)
    for number, (text, label, (a, b, c)) in enumerate(rows, start):
        yield {
            "id": f"row-{number}",
            "question": " ".join(text[:12]) + "?",
            "reference": " ".join(text[12:20]),
            "response": " ".join(text[20:]) + ".",
            "human": int(label),
            "a": a,
            "b": b,
            "c": c,
        }
