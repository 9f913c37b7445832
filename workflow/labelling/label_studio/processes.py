"""Watching and ending processes, which need not be children of this one."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_WAIT_SECONDS = 900
_STOP_SECONDS = 15


def alive(process: psutil.Process) -> bool:
    """A process shows as a zombie while its last threads still hold its port."""
    with suppress(psutil.Error):
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return bool(process.is_running() and not ended)
    return False


def port(process: psutil.Process) -> int | None:
    """The port on which it listens, if it does."""
    with suppress(psutil.Error):
        for socket in process.net_connections("tcp"):
            if socket.status == psutil.CONN_LISTEN:
                return int(socket.laddr[1])
    return None


def watch(
    process: psutil.Process, tick: Callable[[], None], until: Callable[[], object] = lambda: False
) -> bool:
    """Call `tick` while the process runs, and say whether `until` came true in that time.

    A process that takes too long is ended, and so is one whose watch is cancelled.
    """
    deadline, reached = time.monotonic() + _WAIT_SECONDS, False
    try:
        while alive(process) and time.monotonic() < deadline and not (reached := bool(until())):
            tick()
            time.sleep(0.2)
    finally:
        if not reached:
            end(process)
    return reached


def end(process: psutil.Process) -> None:
    """Ask it to stop, and kill it if it does not."""
    for signal in (process.terminate, process.kill):
        deadline = time.monotonic() + _STOP_SECONDS
        with suppress(psutil.NoSuchProcess):
            signal()
        while alive(process) and time.monotonic() < deadline:
            time.sleep(0.05)
