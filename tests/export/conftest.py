from pathlib import Path

import pytest

from support.data import write_jsonl
from support.embeddings_server import EmbeddingsServer
from support.rows import load, made_up


@pytest.fixture
def labelled(workspace):
    """300 labelled rows, where `good` tells matches from mismatches and `noise` does not."""
    load(workspace, made_up(300), label="human")
    return workspace


@pytest.fixture
def grouped(workspace):
    """Labelled rows of two systems, of which `wordy` scores 0.4 lower for answers as good."""
    rows = [
        {**row, "system": "wordy" if i % 2 else "terse", "good": row["good"] - 0.4 * (i % 2)}
        for i, row in enumerate(made_up(600))
    ]
    load(workspace, rows, label="human", scores={"good": "good"})
    return workspace


@pytest.fixture
def distant(workspace):
    """Labelled rows with the distance `gap`."""
    rows = [{**row, "gap": 1 - row["good"]} for row in made_up(300)]
    load(workspace, rows, label="human", scores={}, distances={"gap": "gap"})
    return workspace


@pytest.fixture
def server(monkeypatch):
    with EmbeddingsServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running


@pytest.fixture
def embedded(workspace, server):
    """texts.jsonl, scored by `served` (with a prefix, shortened) and by token F1."""
    rows = [
        {
            "id": f"r{i}",
            "reference": [f"city {i}", f"town\n{i}"],
            "response": f"city {i}" if i % 2 else f"another city, number {i + 1}",
            "human": i % 2,
        }
        for i in range(60)
    ]
    workspace.import_file(write_jsonl(Path("texts.jsonl"), rows), label="human")
    workspace.score("openai:tiny", name="served", prefix="query: ", dimensions=16, yes=True)
    workspace.score("lexical:token-f1")
    workspace.export("thresholds.json")
    return workspace
