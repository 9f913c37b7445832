"""The small install: its size, its time to a first decision and its rows per second."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from uv import find_uv_bin

from cutline.workflow.scorers.catalogue import ENGLISH

from .. import scored
from .figure import Figure

ROOT = Path(__file__).parents[2]
ROWS = 500
_SERVICE = """
import json, sys, time
start = time.perf_counter()
import cutline
grader = cutline.load_thresholds(sys.argv[1])[sys.argv[2]]
grader.passes(question="Which city?", reference="Canberra", response="It is Canberra.")
first = time.perf_counter()
rows = json.load(sys.stdin)
grader.passes(**{key: [row[key] for row in rows] for key in ("question", "reference", "response")})
print(first - start, len(rows) / (time.perf_counter() - first))
"""


def measure(scratch: Path) -> Iterator[Figure]:
    folder, thresholds = scratch / "small", scratch / "thresholds.json"
    install = [find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--python", folder]
    subprocess.run(
        [find_uv_bin(), "venv", "--quiet", "--python", sys.executable, folder], check=True
    )
    subprocess.run([*install, "-r", ROOT / "requirements-production.txt"], check=True)
    subprocess.run([*install, "--no-deps", ROOT], check=True)
    yield Figure("the small install", sum(f.lstat().st_size for f in folder.rglob("*")) / 1e6, "MB")

    with scored.workspace("evouna_nq") as workspace:
        workspace.export(thresholds)
    rows = json.dumps(scored.records("evouna_nq")[:ROWS])
    for model in ("lexical:token-recall", ENGLISH, "blend"):
        command = [folder / "bin" / "python", "-I", "-c", _SERVICE, thresholds, model]
        first, rate = map(float, subprocess.check_output(command, input=rows, text=True).split())
        yield Figure(f"{model}: from import to the first decision", first)
        yield Figure(f"{model}: a batch of {ROWS} rows of evouna_nq", rate, "rows a second")
