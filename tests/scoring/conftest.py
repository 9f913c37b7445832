from pathlib import Path

import pytest

from cutline.db import scores
from cutline.workflow.scorers import server as transport
from support.data import write_jsonl
from support.embeddings_server import KEY, EmbeddingsServer
from support.judge_server import JudgeServer


@pytest.fixture
def server(isolated, monkeypatch):
    """The configured embeddings server. Waits between retries are cut short."""
    with EmbeddingsServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setattr(transport, "_FIRST_WAIT", 0.001)
        yield running


@pytest.fixture
def judge(isolated, monkeypatch):
    """The configured judge, which calls a response a match if it holds a reference."""
    with JudgeServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setattr(transport, "_FIRST_WAIT", 0.001)
        yield running


@pytest.fixture
def load(workspace):
    """Import (reference, response) pairs, or that many rows which share ten references."""

    def load(pairs):
        if isinstance(pairs, int):
            pairs = [(f"shelf {i % 10}", f"parcel {i}") for i in range(pairs)]
        records = [{"reference": reference, "response": response} for reference, response in pairs]
        name = f"rows{len(list(Path().glob('*.jsonl')))}"
        records = [{"id": f"{name}-{i}", **record} for i, record in enumerate(records)]
        workspace.import_file(write_jsonl(Path(f"{name}.jsonl"), records))
        return pairs

    return load


@pytest.fixture
def stored(workspace):
    return lambda model: scores.read(workspace.store, model).tolist()
