import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from cutline import load_thresholds
from cutline.workflow.demo.setup import RESPONSES
from support.cli import installed
from support.data import ROOT, write_jsonl

FOLDERS = ("db", "ui", "workflow")
HEAVY = {"sklearn", "scipy", "pandas", "openai", "textual", "matplotlib", "alembic", "onnxruntime"}


# Any use of the network ends the program.
OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
import cutline
for grader in cutline.load_thresholds("thresholds.json").values():
    print(grader.name, grader.score("Canberra", "It is Canberra.", question="Which city?"))
"""


def uv(*arguments):
    subprocess.run([find_uv_bin(), *arguments, "--quiet"], check=True)


@pytest.fixture
def wheel():
    """A wheel built from a copy of the source, and the names of the files that belong in it."""
    source = Path("source")
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in [*ROOT.glob("*.py"), ROOT / "py.typed"]:
        shutil.copy(file, source)
    expected = {f"cutline/{f.relative_to(source).as_posix()}" for f in source.rglob("*.*")}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)

    uv("build", "--wheel", "-o", "dist", source)
    return next(Path("dist").glob("*.whl")), expected


@pytest.mark.slow
def test_the_wheel_holds_every_source_and_data_file(wheel):
    path, expected = wheel
    with zipfile.ZipFile(path) as archive:
        assert {name for name in archive.namelist() if name.startswith("cutline/")} == expected


@pytest.mark.slow
def test_the_small_install_grades_with_every_default_model_and_no_network(
    wheel, workspace, monkeypatch
):
    rows = [json.loads(line) for line in RESPONSES.read_bytes().splitlines()[:80]]
    workspace.import_rows(rows, label="model_label")
    workspace.score()
    workspace.export("thresholds.json")
    expected = [
        f"{name} {grader.score('Canberra', 'It is Canberra.', question='Which city?')}"
        for name, grader in load_thresholds("thresholds.json").items()
    ]
    assert {"blend", "cross", "local", "lexical"} == {re.match(r"\w+", e)[0] for e in expected}

    monkeypatch.delenv("PYTHONPATH", raising=False)
    uv("venv", "--python", sys.executable, "small")
    pinned = ("-r", ROOT / "requirements-production.txt", "-c", ROOT / "constraints.txt")
    uv("pip", "install", "--python", "small", *pinned)
    uv("pip", "install", "--python", "small", "--no-deps", wheel[0])
    assert sum(file.lstat().st_size for file in Path("small").rglob("*")) < 300e6
    programs = next(Path("small").glob("*/cutline*")).parent
    graded = subprocess.check_output([programs / "python", "-c", OFFLINE], text=True)
    assert graded.splitlines() == expected
    data = write_jsonl(Path("new.jsonl"), rows[:5])
    options = ("--thresholds", "thresholds.json", "--json")
    applied = installed("apply", data, *options, program=programs / "cutline")
    assert len(applied.json["decisions"]) == 5


def test_the_small_install_has_the_same_bounds_as_the_full_one():
    small = (ROOT / "requirements-production.txt").read_text().splitlines()[1:]
    full = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(small) < set(full)


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("from cutline import load_thresholds", HEAVY | {"numpy", "sqlalchemy", "typer"}),
        ("import cutline.ui.cli", HEAVY | {"numpy", "sqlalchemy", "rich"}),
        ("import cutline; cutline.Workspace().status()", HEAVY),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(workspace, program, unwanted):
    listing = f"{program}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert unwanted.isdisjoint(loaded)
