import os
import shutil

import pytest
from hypothesis import settings

from cutline import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep the user's keys, servers and files out of every test."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_OPENAI_", "LABEL_STUDIO_", "CUTLINE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path / "cutline-home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Copying an empty workspace is far quicker than running the migrations."""
    with Workspace(tmp_path_factory.mktemp("migrated") / "empty.db") as empty:
        return empty.path


@pytest.fixture
def workspace(isolated, migrated):
    """An empty workspace, where the command line looks for one."""
    shutil.copy(migrated, "cutline.db")
    with Workspace() as empty:
        yield empty
