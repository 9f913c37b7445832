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
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(time.perf_counter() - start, usage.ru_maxrss / 1024)
