"""Scoring beside sentence-transformers and LlamaIndex, each side as a whole process.

The peers run under the interpreter that CUTLINE_PEERS names, or else in an environment built here,
which takes minutes and gigabytes. It needs the packages in `PEER_PACKAGES`.
"""

import json
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from cutline.db import scores
from cutline.workflow.scorers.catalogue import ENGLISH
from cutline.workflow.workspace import Workspace
from support.embeddings_server import EmbeddingsServer, hashed

from .figure import CUTLINE, POOLS, Figure, run

ROWS, HUGE = 2000, 1_000_000
SHORT = 500  # Characters that any of the models reads at once.
SERVED = "openai:text-embedding-3-small"
PEERS = Path(__file__).with_name("scoring_peers.py")
PEER_PACKAGES = ("sentence-transformers", "llama-index-core", "llama-index-embeddings-openai")
WORKERS = 8  # As many as Cutline uses. LlamaIndex's default is 2.


def measure(scratch: Path) -> Iterator[Figure]:
    python = peers_python(scratch)
    _local(_first_rows("nq301", 1, scratch), python)  # So that no download is timed.
    for pool in ("evouna_nq", "sick"):
        ours, theirs = _local(_first_rows(pool, ROWS, scratch), python)
        work = f"local scoring of {ROWS:,} rows of {pool}"
        yield Figure(work, ours, "s", "sentence-transformers", theirs)
    yield from _served(scratch, _first_rows("evouna_nq", ROWS, scratch), python)
    yield from _huge(scratch)
    yield from defaults(scratch)


def defaults(scratch: Path) -> Iterator[Figure]:
    """The default run, which should take about as long whatever the file."""
    rows = [json.loads(line) for line in (POOLS / "evouna_nq.jsonl").read_bytes().splitlines()]
    words = " ".join(row["response"] for row in rows).split()
    long = scratch / "long.jsonl"
    with long.open("w") as file:
        for i, row in enumerate(rows):
            response = " ".join(words[i * 17 : i * 17 + 600])
            print(json.dumps(row | {"response": response}), file=file)
    for what, data in {"evouna_nq": POOLS / "evouna_nq.jsonl", "600 words": long}.items():
        workspace = _imported(data, scratch / f"defaults {what}.db")
        usage = run(CUTLINE, "-w", workspace, "score")
        yield Figure(f"default scoring, 10,000 rows of {what}", usage.seconds)


def _local(data: Path, python: str) -> tuple[float, float]:
    workspace, output = _imported(data, data.with_suffix(".db")), data.with_suffix(".json")
    ours = run(CUTLINE, "-w", workspace, "score", ENGLISH)
    theirs = run(python, PEERS, "sentence-transformers", data, output)
    _check_equal(workspace, ENGLISH, output)
    return ours.seconds, theirs.seconds


def _served(scratch: Path, data: Path, python: str) -> Iterator[Figure]:
    workspace, output = _imported(data, scratch / "served.db"), scratch / "served.json"
    vectors = hashed(1536)

    # LlamaIndex turns line breaks into spaces, which must not change these made-up vectors.
    with EmbeddingsServer(lambda t: vectors([" ".join(x.split()) for x in t]), delay=0.1) as server:
        env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "unused"}
        ours = run(CUTLINE, "-w", workspace, "score", SERVED, "--yes", env=env)
        before = len(server.requests)
        run(CUTLINE, "-w", workspace, "score", SERVED, "--yes", env=env)
        again = len(server.requests) - before
        theirs = run(python, PEERS, "llama-index", data, output, str(WORKERS), env=env)
    _check_equal(workspace, SERVED, output)
    peer = f"LlamaIndex with {WORKERS} workers"
    yield Figure(f"API scoring of {ROWS:,} rows", ours.seconds, "s", peer, theirs.seconds)
    yield Figure("scoring again", again, "requests")


def _huge(scratch: Path) -> Iterator[Figure]:
    data = scratch / "huge.jsonl"
    with data.open("w") as file:
        for i in range(HUGE):
            row = {"reference": f"parcel {i // 2}", "response": f"Parcel {i} is on its way. " * 8}
            print(json.dumps(row), file=file)
    workspace = _imported(data, scratch / "huge.db")
    command = (CUTLINE, "-w", workspace, "score", "--yes")
    with EmbeddingsServer(hashed(1536)) as server:
        env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "unused"}
        for what, arguments in {
            "the sample by API": [SERVED],
            "every row by token F1": ["lexical:token-f1", "--all"],
        }.items():
            usage = run(*command, *arguments, env=env)
            yield Figure(f"scoring {what}, {HUGE:,} rows", usage.seconds)
            yield Figure(f"peak memory, scoring {what}, {HUGE:,} rows", usage.peak_mb, "MB")


def _first_rows(pool: str, count: int, scratch: Path) -> Path:
    data = scratch / f"{pool}.jsonl"
    with (POOLS / data.name).open(encoding="utf-8") as lines:
        data.write_text("".join(islice(lines, count)), encoding="utf-8")
    return data


def _imported(data: Path, workspace: Path) -> Path:
    run(CUTLINE, "-w", workspace, "import", data)
    return workspace


def _check_equal(path: Path, model: str, theirs: Path) -> None:
    with Workspace(path) as workspace:
        ours = scores.read(workspace.store, model)
        # The peers drop the end of a long text, which Cutline reads.
        short = [max(map(len, (r.response, *r.references))) < SHORT for r in workspace.rows()]
    expected = np.array(json.loads(theirs.read_text()))
    np.testing.assert_allclose(ours[short], expected[short], rtol=0, atol=1e-4)


def peers_python(scratch: Path) -> str:
    """The interpreter that CUTLINE_PEERS names, or else a new environment with the peers."""
    if named := os.environ.get("CUTLINE_PEERS"):
        return named
    run(sys.executable, "-m", "venv", folder := scratch / "peers")
    python = str(folder / "bin" / "python")
    run(python, "-m", "pip", "install", *PEER_PACKAGES)
    return python
