import json
from pathlib import Path

import pytest

from cutline import load_thresholds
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


_EXPORTS = {}


@pytest.fixture
def exported(request):
    """Writes thresholds.json from the named workspace fixture, which is calibrated only once."""

    def write(fixture, **options):
        if (key := repr((fixture, options))) not in _EXPORTS:
            _EXPORTS[key] = request.getfixturevalue(fixture).export(**options).text
        Path("thresholds.json").write_text(_EXPORTS[key])
        return load_thresholds("thresholds.json")

    return write


@pytest.fixture
def server(monkeypatch):
    with EmbeddingsServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running


@pytest.fixture
def texts():
    return [
        {
            "id": f"r{i}",
            "reference": [f"city {i}", f"town\n{i}"],
            "response": f"city {i}" if i % 2 else f"another city, number {i + 1}",
            "human": i % 2,
        }
        for i in range(60)
    ]


@pytest.fixture
def embedded(workspace, server, texts):
    """The `texts`, scored by `served` (with a prefix, shortened) and by token F1."""
    workspace.import_file(write_jsonl(Path("texts.jsonl"), texts), label="human")
    workspace.score("openai:tiny", name="served", prefix="query: ", dimensions=16, yes=True)
    workspace.score("lexical:token-f1")
    return workspace


@pytest.fixture
def computed(exported, server):
    """thresholds.json with those two models, of which token F1 decides."""
    exported("embedded", model=["served", "lexical:token-f1"])
    document = json.loads(Path("thresholds.json").read_text()) | {"recommended": "lexical:token-f1"}
    Path("thresholds.json").write_text(json.dumps(document))
    return load_thresholds("thresholds.json")
