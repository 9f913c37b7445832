import socket

import pytest

from support.blended import load_demo
from support.embeddings_server import EmbeddingsServer
from support.rows import load, made_up
from support.studio import studio  # noqa: F401


@pytest.fixture(autouse=True)
def anyio_backend():
    """Runs every test that is a coroutine."""
    return "asyncio"


@pytest.fixture
def truth(workspace):
    """The labels, by id, of 200 rows that the workspace has with scores but without labels."""
    return load(workspace, made_up(200))


@pytest.fixture
def labelled(workspace):
    """The workspace with 200 rows in two groups, all labelled. Gives their records."""
    records = [{**row, "group": "AB"[i % 2]} for i, row in enumerate(made_up(200))]
    load(workspace, records, label="human")
    return records


@pytest.fixture
def openai(isolated, monkeypatch):
    with EmbeddingsServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
        yield server


@pytest.fixture
def silent_studio(isolated, monkeypatch):
    """The user's own Label Studio takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("LABEL_STUDIO_URL", f"http://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", "made-up")
        yield server


@pytest.fixture
def blended(workspace):
    """The demo's rows with lexical scores, a good `judge` and every label, so there is a blend."""
    load_demo(workspace)
