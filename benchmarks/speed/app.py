"""The installed app in a pseudo-terminal, timed from each key to what it puts on the screen."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Self

import orjson

import cutline

from .figure import CUTLINE, Figure
from .importing import SIZES, write_rows

_LINES, _COLUMNS = 48, 160
_LABELS, _MOVES = 100, 40
_RIGHT, _LEFT = "\x1b[C", "\x1b[D"
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")
# A tab's key, and text that it shows only once it is filled.
_TABS = {
    "Labelling": ("2", "two people's labels"),
    "Calibration": ("3", "Best points"),
    "Rows": ("4", "row-0"),
    "Label here": ("5", " left"),
    "Export": ("6", "cutline-thresholds"),
    "Systems": ("7", "all rows"),
}


class Terminal:
    """Runs `cutline` on a workspace. Times count from the last key, or from the start."""

    def __init__(self, workspace: Path) -> None:
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", _LINES, _COLUMNS, 0, 0))
        home = {"TERM": "xterm-256color", "CUTLINE_HOME": str(workspace.parent)}
        self._output, self._since = b"", time.perf_counter()
        self._process = subprocess.Popen(
            [CUTLINE, "-w", workspace],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | home,
        )
        os.close(slave)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._master)

    def rest(self, seconds: float) -> None:
        """Wait until nothing has been drawn for so long."""
        while self._read(seconds):
            pass

    def press(self, key: str) -> Self:
        self.rest(0.1)
        self._output, self._since = b"", time.perf_counter()
        os.write(self._master, key.encode())
        return self

    def shows(self, *texts: str) -> float:
        """The seconds until all the texts have been drawn."""
        while not all(text.encode() in _ESCAPES.sub(b"", self._output) for text in texts):
            if not self._read(120):
                raise TimeoutError(f"The app never showed {texts}.")
        return time.perf_counter() - self._since

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def _read(self, patience: float) -> bool:
        if ready := bool(select.select([self._master], [], [], patience)[0]):
            self._output += os.read(self._master, 1 << 16)
        return ready


def measure(scratch: Path) -> Iterator[Figure]:
    for size in sorted({*SIZES, 100_000}):
        yield from _use(_workspace(scratch, size), f"app, {size:,} rows")


def _workspace(scratch: Path, size: int) -> Path:
    """Three models, some labels and a waiting batch. It has never been calibrated."""
    rows, path = write_rows(scratch / "app.jsonl", size), scratch / f"app-{size}.db"
    with rows.open("rb") as lines:
        truth = [bool(orjson.loads(line)["human"]) for line in lines]
    with cutline.Workspace(path) as workspace:
        workspace.import_file(rows, scores={name: name for name in "abc"})
        batch = workspace.sample(min(_LABELS, size // 2))
        workspace.add_labels({row.id: truth[row.number] for row in batch})
        workspace.sample()
    return path


def _use(workspace: Path, name: str) -> Iterator[Figure]:
    with Terminal(workspace) as app:
        yield Figure(f"{name}: first paint", app.shows("Overview", "Quit"))
        yield Figure(f"{name}: start to fresh thresholds", app.shows("False pass"))
        for title, (key, text) in _TABS.items():
            yield Figure(f"{name}: open {title}", 1000 * app.press(key).shows(text), "ms")
        app.press("3").shows("Best points")
        app.rest(1)  # Or the first move would be charged with the end of the change of tab.
        keys = [_RIGHT] * (_MOVES // 2) + [_LEFT] * (_MOVES // 2 - 1)
        moves = [1000 * app.press(key).shows("Pass >=", "mismatch", "would") for key in keys]
        yield Figure(f"{name}: move the cut, median of {len(moves)}", median(moves), "ms")
        yield Figure(f"{name}: move the cut, slowest", max(moves), "ms")
        app.press("5").shows(" left")
        yield Figure(f"{name}: label a row", 1000 * app.press("m").shows("last match"), "ms")
        yield Figure(f"{name}: peak memory", app.peak_mb(), "MB")
