"""Public pools, scored once by the default models and kept in the user's cache."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from cutline import Workspace
from cutline.workflow.stats.pool import Pool

DATA = Path(__file__).parents[2] / "shared" / "data"
CACHE = user_cache_path("cutline-benchmarks")
ROWS = 2000
_WHOLE = ("nq301_systems",)
"""Its ten systems repeat each other's answers, so it costs little to score whole."""


@cache
def records(name: str) -> list[dict[str, Any]]:
    """About `ROWS` rows of a pool: every answer to a random part of its questions."""
    (path,) = DATA.glob(f"*/{name}.jsonl")
    found = [json.loads(line) for line in path.read_bytes().splitlines()]
    ids = question_ids(found)
    order = np.random.default_rng(2027).permutation(ids.max() + 1)
    kept = order[np.bincount(ids)[order].cumsum() <= (len(found) if name in _WHOLE else ROWS)]
    return [found[place] for place in np.flatnonzero(np.isin(ids, kept))]


def question_ids(rows: list[dict[str, Any]]) -> Any:
    asked = [row.get("question") or str(row["reference"]) for row in rows]
    return np.unique(asked, return_inverse=True)[1]


def workspace(name: str) -> Workspace:
    """Every row has its label and the default scores. No ready score is imported."""
    CACHE.mkdir(parents=True, exist_ok=True)
    opened, rows = Workspace(CACHE / f"{name}.db"), records(name)
    if not opened.status().rows:
        opened.import_rows(rows, label="human", group="system" if "system" in rows[0] else None)
    opened.score(all_rows=True)
    return opened


@cache
def scored_pool(name: str) -> Pool:
    """The pool of `workspace(name)`, in the order of `records(name)`, with no fitted model."""
    with workspace(name) as opened:
        return opened._loader.load()[0]
