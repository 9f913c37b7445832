"""A full disk, a read-only folder and a file that is no workspace: one sentence, and no change."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from support.cli import PROGRAM, cutline, installed
from support.data import ROOT, write_jsonl
from support.rows import made_up

pytestmark = pytest.mark.slow

CHANGES = ("import more.jsonl", "labels import labels.csv", "score lexical:token-f1")
OUTPUTS = ("export", "labels export", "report", "apply rows.jsonl --thresholds t.json")
WRITES = (*CHANGES, *(f"{command} -o out.json" for command in OUTPUTS))


@pytest.fixture
def folder(labelled):
    """Gives every file's bytes."""
    write_jsonl(Path("more.jsonl"), made_up(500, start=60))
    Path("labels.csv").write_text("id,label,annotator\nr1,1,ana\n")
    Path("out.json").touch()
    labelled.export("t.json")
    return lambda: {file.name: file.read_bytes() for file in Path().iterdir()}


def with_room_for(size, *command):
    """The kernel refuses to write past this size of any file, as it does on a full disk."""
    limit = resource.RLIMIT_FSIZE, (size, size)
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    return installed(*command, preexec_fn=lambda: resource.setrlimit(*limit), env=environment)


def in_a_read_only_folder(*command):
    Path().chmod(0o555)
    try:
        if os.geteuid():
            return installed(*command)
        # Root writes anywhere, unless it gives up that power.
        without = "--bounding-set=-dac_override", "--inh-caps=-dac_override"
        return installed(*without, PROGRAM, *command, program="setpriv")
    finally:
        Path().chmod(0o755)


def refusal(outcome):
    assert outcome.status == 2 and "Traceback" not in outcome.err
    (sentence,) = (line for line in outcome.err.splitlines() if line.startswith("Error: "))
    return sentence


@pytest.mark.parametrize("command", WRITES)
def test_a_full_disk(folder, command):
    before = folder()
    said = refusal(with_room_for(1000, *command.split()))
    assert ("disk failed or is full" if command in CHANGES else "Cannot write out.json") in said
    assert folder() == before
    assert cutline(*command.split()).status == 0


def test_a_disk_that_fills_while_an_import_commits(folder, contents):
    before, size = contents(), Path("cutline.db").stat().st_size
    assert "left unchanged" in refusal(with_room_for(size + 8192, "import", "more.jsonl"))
    assert contents() == before
    assert cutline("import", "more.jsonl", "--json").json["new"] == 500


def test_a_disk_too_full_for_a_new_workspace(folder):
    command = "-w", "new.db", "import", "more.jsonl"
    assert "full" in refusal(with_room_for(8192, *command))
    assert cutline(*command, "--json").json["new"] == 500


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_standard_output_on_a_full_disk(folder):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([PROGRAM, "export"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "Error: the output: No space left on device.\n")


@pytest.mark.parametrize("command", [*WRITES, "-w new.db import more.jsonl"])
def test_a_read_only_folder(folder, command):
    before = folder()
    said = refusal(in_a_read_only_folder(*command.split()))
    assert any(cause in said for cause in ("read-only", "is writable", "Permission denied"))
    assert folder() == before


def test_a_read_only_workspace_still_gives_its_thresholds(labelled):
    assert "good" in in_a_read_only_folder("export").json["models"]


def test_a_read_only_workspace_of_an_older_format_opens_and_stays_as_it_is():
    old = ROOT / "tests" / "fixtures" / "workspace-0001.db"
    shutil.copy(old, "cutline.db")
    assert in_a_read_only_folder("status", "--json").json["labels"] == 79
    assert "read-only" in refusal(in_a_read_only_folder("objective", "f1"))
    assert Path("cutline.db").read_bytes() == old.read_bytes()


@pytest.mark.parametrize("command", [*CHANGES, "export", "report", "labels export", "status"])
@pytest.mark.parametrize("kind", ["rows", "cut short", "folder"])
def test_a_file_that_is_no_workspace(folder, kind, command):
    Path("cut.db").write_bytes(Path("cutline.db").read_bytes()[:10_000])
    path, cause = {
        "rows": ("rows.jsonl", "rows.jsonl is not a Cutline workspace"),
        "cut short": ("cut.db", "cut.db is damaged"),
        "folder": (".", "folder"),
    }[kind]
    before = folder()
    assert cause in refusal(cutline("-w", path, *command.split()))
    assert folder() == before
