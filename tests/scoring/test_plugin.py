"""A scorer from another package goes through the whole loop with no change to Cutline."""

import json
import os
import shutil
import subprocess
import sys
from difflib import SequenceMatcher
from pathlib import Path

import pytest

from cutline import load_thresholds
from cutline.errors import InputError
from support.cli import cutline, installed
from support.data import write_jsonl

PACKAGE = Path(__file__).with_name("plugin")
MODEL = "difflib:ratio"


@pytest.mark.slow
def test_it_is_scored_calibrated_exported_and_applied(workspace, tmp_path):
    source, target = shutil.copytree(PACKAGE, tmp_path / "source"), tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-t", target, source], check=True)
    path = os.pathsep.join(filter(None, [str(target), os.environ.get("PYTHONPATH")]))

    def with_plugin(*arguments):
        outcome = installed(*arguments, env=os.environ | {"PYTHONPATH": path})
        assert outcome.status == 0, outcome.err
        return outcome

    rows = [
        {"reference": f"harbour{i}", "response": f"harbor{i}" if i % 2 else f"mill{i}", "ok": i % 2}
        for i in range(120)
    ]
    workspace.import_file(write_jsonl(Path("rows.jsonl"), rows), label="ok")
    with_plugin("score", MODEL)
    assert with_plugin("calibrate", "--json").json["models"][MODEL]["accuracy"]["value"] == 1
    with_plugin("export", "-o", "thresholds.json")
    new = [{"reference": "harbours", "response": text} for text in ("harbors", "mills")]
    write_jsonl(Path("new.jsonl"), new)
    with_plugin(
        "apply", "new.jsonl", "--thresholds=thresholds.json", "--model", MODEL, "-o", "out.jsonl"
    )
    right, wrong = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert right["score"] == pytest.approx(SequenceMatcher(None, "harbours", "harbors").ratio())
    assert (right["decision"], wrong["decision"]) == ("pass", "fail")

    # Where the package is missing, stored scores still serve, and texts are refused.
    assert MODEL in cutline("calibrate", "--json").json["models"]
    grader = load_thresholds("thresholds.json")[MODEL]
    assert grader.passes(right["score"])
    with pytest.raises(InputError, match="No scorer of the kind 'difflib' is installed"):
        grader.passes(reference="harbours", response="harbors")


def test_the_manual_shows_this_package():
    manual = (Path(__file__).parents[2] / "docs" / "scoring.md").read_text("utf-8")
    assert (PACKAGE / "cutline_difflib.py").read_text() in manual
