"""One measured line of the speed table, and the means to measure it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

POOLS = Path(__file__).parents[3] / "shared" / "data" / "pools"
CUTLINE = str(Path(sys.executable).with_name("cutline"))

# A process inherits its parent's peak memory, so a small one has to start it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Figure(NamedTuple):
    work: str
    ours: float
    unit: str = "s"
    against: str = ""
    theirs: float | None = None


class Usage(NamedTuple):
    seconds: float
    peak_mb: float


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*command: str | Path, env: dict[str, str] | None = None) -> Usage:
    """The wall time and peak memory of a whole process, which must succeed."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    seconds, peak_kb = subprocess.check_output(launch, env=os.environ | (env or {})).split()
    return Usage(float(seconds), int(peak_kb) / 1024)
