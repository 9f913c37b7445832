"""Scoring beside sentence-transformers and LlamaIndex, each side as a whole process.

The peers run under the interpreter that CUTLINE_PEERS names, or in an environment built here.
"""

import json
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from tests.support.embeddings_server import EmbeddingsServer, hashed

from cutline.db import scores
from cutline.workflow.scoring.catalogue import ENGLISH
from cutline.workflow.workspace import Workspace

from .figure import CUTLINE, POOLS, Figure, run

ROWS, HUGE = 2000, 1_000_000
SERVED = "openai:text-embedding-3-small"
PEERS = Path(__file__).with_name("scoring_peers.py")
LLAMA_INDEX_WORKERS = (2, 8)  # Its default, and as many as Cutline uses.


def measure(scratch: Path) -> Iterator[Figure]:
    python = os.environ.get("CUTLINE_PEERS") or _install_peers(scratch / "peers")
    data = scratch / "rows.jsonl"
    with (POOLS / "evouna_nq.jsonl").open(encoding="utf-8") as pool:
        data.write_text("".join(islice(pool, ROWS)), encoding="utf-8")
    yield from _local(scratch, data, python)
    yield from _served(scratch, data, python)
    yield from _huge(scratch)


def _local(scratch: Path, data: Path, python: str) -> Iterator[Figure]:
    warm_up = scratch / "warm-up.jsonl"  # So that neither side is timed on its download.
    warm_up.write_text('{"reference": "a cat", "response": "a kitten"}\n')
    output = scratch / "local.json"
    for file in (warm_up, data):
        workspace = _imported(file, scratch / f"local-{file.stem}.db")
        ours = run(CUTLINE, "-w", workspace, "score", ENGLISH)
        theirs = run(python, PEERS, "sentence-transformers", file, output)
    _check_equal(workspace, ENGLISH, output)
    work = f"local scoring of {ROWS:,} rows"
    yield Figure(work, ours.seconds, "s", "sentence-transformers", theirs.seconds)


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
        for workers in LLAMA_INDEX_WORKERS:
            theirs = run(python, PEERS, "llama-index", data, output, str(workers), env=env)
            _check_equal(workspace, SERVED, output)
            work, peer = f"API scoring of {ROWS:,} rows", f"LlamaIndex, {workers} workers"
            yield Figure(work, ours.seconds, "s", peer, theirs.seconds)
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
            "every row by API, 64 dimensions": [SERVED, "--all", "--dimensions=64", "--name=short"],
        }.items():
            usage = run(*command, *arguments, env=env)
            yield Figure(f"scoring {what}, {HUGE:,} rows", usage.seconds)
            yield Figure(f"peak memory, scoring {what}, {HUGE:,} rows", usage.peak_mb, "MB")


def _imported(data: Path, workspace: Path) -> Path:
    run(CUTLINE, "-w", workspace, "import", data)
    return workspace


def _check_equal(path: Path, model: str, theirs: Path) -> None:
    with Workspace(path) as workspace:
        ours = scores.read(workspace.store, model)
    np.testing.assert_allclose(ours, json.loads(theirs.read_text()), rtol=0, atol=1e-4)


def _install_peers(folder: Path) -> str:
    run(sys.executable, "-m", "venv", folder)
    python = str(folder / "bin" / "python")
    packages = ("sentence-transformers", "llama-index-core", "llama-index-embeddings-openai")
    run(python, "-m", "pip", "install", *packages)
    return python
