"""Asking a real tool for its decisions on the rows in a folder, by our exported configuration."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from cutline import Workspace

from .installing import BESIDE_CUTLINE

Decisions = dict[str, dict[str, bool]]
"""By model and by row id."""

_QUIET = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_DEBUG_LOG": "1",  # Closing a busy log file can crash it.
    "PROMPTFOO_DISABLE_ERROR_LOG": "1",
    "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "ERROR_REPORTING": "0",
    "DO_NOT_TRACK": "1",
    "RAGAS_DO_NOT_TRACK": "true",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_OFFLINE": "1",
}
# Stands for the user's own model: it answers a row's id with that row's response, untouched.
_REPLAY = """\
const rows = require('./rows.json');
module.exports = class {
  id = () => 'replay';
  callApi = async (id) => ({ output: rows.find((row) => row.id === id).response });
};
"""


def decisions(tool: str, program: Path, workspace: Workspace, folder: Path) -> Iterator[Decisions]:
    """By the export of every model, and by that of the served one where Cutline is absent."""
    if tool == "promptfoo":  # It runs one model at a time.
        for model in ("blend", "cascade", "judge", "python", "served"):
            workspace.export(folder / "exported.yaml", format=tool, model=model, trust_code=True)
            yield {model: _promptfoo(program, folder)}
        return
    lent = [] if tool in BESIDE_CUTLINE else [sysconfig.get_path("purelib")]
    for models, site in ((None, lent), (["served", "judge"], ["-"])):
        workspace.export(folder / "exported.py", format=tool, model=models, trust_code=True)
        output_of([program, Path(__file__).with_name("judge.py"), tool, folder, *site], folder)
        yield json.loads((folder / "decisions.json").read_bytes())


def _promptfoo(program: Path, folder: Path) -> dict[str, bool]:
    rows = json.loads((folder / "rows.json").read_bytes())
    variables = ("id", "question", "reference", "verdict")
    own = {
        "prompts": ["{{id}}"],
        "providers": ["file://replay.cjs"],
        "tests": [{"vars": {key: row[key] for key in variables}} for row in rows],
    }
    (folder / "own.json").write_text(json.dumps(own))
    (folder / "replay.cjs").write_text(_REPLAY)
    options = ["--no-cache", "--no-table", "--no-progress-bar", "-o", "results.json"]
    output_of([program, "eval", "-c", "own.json", "-c", "exported.yaml", *options], folder)
    results = json.loads((folder / "results.json").read_bytes())["results"]["results"]
    if len(results) != len(rows):
        sys.exit(f"promptfoo made {len(results)} tests of {len(rows)} rows.")
    return {result["vars"]["id"]: result["success"] for result in results}


def output_of(command: Sequence[Path | str], folder: Path) -> str:
    """Run a program that is to reach nothing but the loopback server."""
    environment = {
        **os.environ,
        **_QUIET,
        "PROMPTFOO_CONFIG_DIR": str(folder / "promptfoo"),
        "PROMPTFOO_PYTHON": sys.executable,
    }
    # promptfoo reports even that its telemetry is off. As a proxy, our server turns that away.
    server = os.environ["OPENAI_BASE_URL"].removesuffix("/v1")
    for name, value in (("https_proxy", server), ("no_proxy", "127.0.0.1")):
        environment |= {name: value, name.upper(): value, f"npm_config_{name}": value}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout
