import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from support.data import ROOT

FOLDERS = ("db", "ui", "workflow")
HEAVY = {"sklearn", "scipy", "pandas", "openai", "textual", "matplotlib", "alembic", "onnxruntime"}


def test_the_wheel_holds_every_source_and_data_file():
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

    subprocess.run([find_uv_bin(), "build", "--quiet", "--wheel", "-o", "dist", source], check=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("cutline/")} == expected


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
