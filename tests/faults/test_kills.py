"""SIGKILL and Ctrl-C at random points leave nothing half done, and a rerun finishes the job."""

import multiprocessing
import os
import shutil
import signal
from pathlib import Path

import pytest

from cutline.db import schema, scores
from cutline.workflow.common.files import replace_file
from support.cli import cutline
from support.data import write_jsonl
from support.embeddings_server import MODEL, EmbeddingsServer
from support.kills import Killer
from support.rows import made_up

pytestmark = pytest.mark.slow

NEXT_RELEASE = """
from alembic import op

revision, down_revision = "9999", {latest!r}


def upgrade():
    op.rename_table("labels", "moved")
    op.execute("CREATE TABLE labels AS SELECT *, 1 AS added FROM moved")
    op.drop_table("moved")
"""


def killed(kills, *command):
    """Pauses after each kill, and starts each run from the workspace as it is now."""
    killer, workspace = Killer(kills), Path("cutline.db")
    start = workspace.read_bytes()
    while not killer.done:
        workspace.write_bytes(start)
        killer.run(*command)
        yield


def rehearsed(contents, *command):
    """The workspace before and after the command. This also loads the code that children run."""
    shutil.copy("cutline.db", "rehearsal.db")
    assert cutline("-w", "rehearsal.db", *command).status == 0
    return contents(), contents("rehearsal.db")


def test_import(labelled, contents):
    more = write_jsonl(Path("more.jsonl"), made_up(300, seed=1, start=30))
    command = "import", more, "--score", "good", "--score", "new=noise", "--label", "human"
    before, after = rehearsed(contents, *command)
    for _ in killed(30, *command):
        assert contents() in (before, after)
        assert cutline(*command).status == 0
        assert contents() == after


def test_score(labelled, contents, monkeypatch):
    def scored():
        return {m.name: scores.read(labelled.store, m.name).tolist() for m in labelled.models()}

    command = "score", MODEL, "lexical:token-f1", "--yes"
    with EmbeddingsServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        _, after = rehearsed(contents, *command)
        for _ in killed(30, *command):
            kept, left = len(contents()["vectors"]), scored()
            rerun = cutline(*command, "--json").json
            assert left.items() <= scored().items()
            assert rerun["models"][MODEL]["embedded"] == len(after["vectors"]) - kept
            for table in ("rows", "labels", "models", "score_blocks"):
                assert contents()[table] == after[table]


def test_export(labelled, contents):
    command, target = ("export", "-o", "t.csv"), Path("t.csv")
    before, _ = rehearsed(contents, *command)
    new, files = target.read_text(), set(Path().iterdir())
    target.write_text(old := new.partition("\n")[0])
    for _ in killed(30, *command):
        assert target.read_text() in (old, new)
        assert cutline(*command).status == 0
        assert target.read_text() == new and set(Path().iterdir()) == files
        assert contents()["labels"] == before["labels"]
        target.write_text(old)


def test_the_first_migration(contents):
    Path("cutline.db").touch()
    before, after = rehearsed(contents, "cache")
    for _ in killed(15, "cache"):
        assert contents() in (before, after)
        assert cutline("cache").status == 0
        assert contents() == after


def test_a_later_migration_that_moves_every_label(labelled, contents, monkeypatch):
    migrations = shutil.copytree(schema._MIGRATIONS, Path("migrations").resolve())
    latest = contents()["alembic_version"][0]["version_num"]
    (migrations / "versions" / "9999_next.py").write_text(NEXT_RELEASE.format(latest=latest))
    monkeypatch.setattr(schema, "_MIGRATIONS", migrations)
    before, after = rehearsed(contents, "cache")
    assert after["labels"] == [{**label, "added": 1} for label in before["labels"]]
    for _ in killed(15, "cache"):
        assert contents() in (before, after)
        assert cutline("cache").status == 0
        assert contents() == after


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGINT])
def test_a_draft_outlives_a_killed_writer_only_until_the_next(kill):
    def pieces():
        yield "half"
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.kill(os.getpid(), kill)

    replace_file("t.csv", "old")
    writer = multiprocessing.get_context("fork").Process(
        target=replace_file, args=("t.csv", pieces())
    )
    writer.start()
    writer.join()
    assert Path("t.csv").read_text() == "old"
    assert len(list(Path().iterdir())) == 1 + (kill == signal.SIGKILL)
    replace_file("t.csv", "new")
    assert list(Path().iterdir()) == [Path("t.csv")]


def test_the_draft_of_a_living_writer_is_left_alone():
    def pieces():
        yield "slow"
        replace_file("t.csv", "quick")

    replace_file("t.csv", pieces())
    assert Path("t.csv").read_text() == "slow"
