"""Watching and ending processes, which need not be children of this one."""

import time
from collections.abc import Callable, Iterator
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
    """The port on which it or a child of its listens, if any."""
    for member in _family(process):
        with suppress(psutil.Error):
            for socket in member.net_connections("tcp"):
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
    """Ask it and its children to stop, and kill those that do not."""
    family = list(_family(process))
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        deadline = time.monotonic() + _STOP_SECONDS
        for member in filter(alive, family):
            with suppress(psutil.NoSuchProcess):
                signal(member)
        while any(map(alive, family)) and time.monotonic() < deadline:
            time.sleep(0.05)


def _family(process: psutil.Process) -> Iterator[psutil.Process]:
    """On Windows, an environment's python.exe is a launcher whose child does the work."""
    yield process
    with suppress(psutil.Error):
        yield from process.children(recursive=True)
