"""Run Cutline or its tests from a fresh clone, in an environment that this script makes.

python3 scripts/run.py demo     (or any other `cutline` arguments)
python3 scripts/run.py test     (the quick tests; pytest's arguments may follow, and -m "" runs all)
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "constraints.txt"


def install(extras: str) -> None:
    """Install the checkout with its pinned dependencies, unless that is done and current."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", PINS]
    subprocess.run([*pip, "--editable", f"{ROOT}{extras}"], check=True)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cutline needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    try:
        install("[dev]" if testing else "")
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; pip's message is above.")
    if testing:
        return subprocess.call([PROGRAMS / "pytest", "-m", "not slow", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PROGRAMS / "cutline", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
