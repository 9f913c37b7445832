"""Asking a real tool for its decisions on the rows in a folder, by our exported configuration."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from cutline import Workspace

_QUIET = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_DEBUG_LOG": "1",  # Closing a busy log file can crash it.
    "PROMPTFOO_DISABLE_ERROR_LOG": "1",
    "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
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


def decisions(
    tool: str, program: Path, workspace: Workspace, folder: Path, local: bool
) -> dict[str, bool]:
    if tool == "promptfoo":
        workspace.export(folder / "exported.yaml", format=tool)
        return _promptfoo(program, folder)
    workspace.export(folder / "exported.py", format=tool)
    lent = [sysconfig.get_path("purelib")] if local else []
    judge = Path(__file__).with_name("judge.py")
    return json.loads(output_of([program, judge, folder, *lent], folder))


def _promptfoo(program: Path, folder: Path) -> dict[str, bool]:
    rows = json.loads((folder / "rows.json").read_bytes())
    own = {
        "prompts": ["{{id}}"],
        "providers": ["file://replay.cjs"],
        "tests": [{"vars": {"id": row["id"], "reference": row["reference"]}} for row in rows],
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
