"""Check that Cutline installs beside each evaluation tool's current release, on every platform.

python scripts/resolve.py      (it needs uv, and prints a table)
"""

import os
import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
TOOLS = ("ragas", "deepeval", "mlflow", "inspect-ai", "llama-index")
PLATFORMS = {
    "Linux": "x86_64-manylinux_2_28",
    "Windows": "x86_64-pc-windows-msvc",
    "Apple silicon": "aarch64-apple-darwin",
    "Intel Mac": "x86_64-apple-darwin",
}
COMPILED = ("numpy", "onnx", "onnxruntime", "pyarrow", "scikit-learn", "scipy", "tokenizers")
"""Nobody should have to build these."""


def version(requirement: str, platform: str, *beside: Path) -> str | None:
    """The release of a tool that the resolver picks, or None if it finds no solution."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "-", *beside]
    command += ["--python-version", "3.11", "--python-platform", platform]
    command += [f"--only-binary={name}" for name in COMPILED]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "14.0"}
    done = subprocess.run(
        command, input=requirement, capture_output=True, text=True, env=environment
    )
    tool = requirement.partition("==")[0]
    found = re.search(rf"^{tool}==(\S+)", done.stdout, re.MULTILINE)
    if not found:
        print(done.stderr, file=sys.stderr)
    return found[1] if found else None


def main() -> int:
    print(f"| beside | {' | '.join(PLATFORMS)} |\n|{'---|' * (len(PLATFORMS) + 1)}")
    failures = 0
    for tool in TOOLS:
        current = f"{tool}=={version(tool, PLATFORMS['Linux'])}"
        found = [version(current, platform, PROJECT) for platform in PLATFORMS.values()]
        failures += found.count(None)
        print(f"| {tool} | {' | '.join(each or 'conflict' for each in found)} |", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
